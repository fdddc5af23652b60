//! The JSON of a glTF file, and the bytes that it refers to.

use std::borrow::Cow;
use std::cell::OnceCell;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf_json::buffer::View;
use gltf_json::{Index, Root};
use serde_json::Value;

use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged, quoted, unsupported};
use crate::formats::mesh::checks::bad_index;
use crate::formats::mesh::files::{self, Files, Missing};
use crate::formats::mesh::limits::{self, Budget};
use crate::formats::mesh::text;
use crate::warnings::Warnings;

/// A file may require those whose names start so. They are read, or change nothing that a voxel can show.
const KNOWN_EXTENSIONS: [&str; 4] =
    ["KHR_materials_", "KHR_texture_transform", "KHR_mesh_quantization", "KHR_lights_punctual"];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

pub struct Document<'a> {
    pub root: Root,
    pub files: &'a Files,
    /// The binary chunk of a GLB.
    chunk: Option<&'a [u8]>,
    /// Each is loaded when it is first needed.
    buffers: Vec<OnceCell<Vec<u8>>>,
    pub memory: Budget,
}

pub fn item<'a, T>(items: &'a [T], index: Index<T>, what: &str) -> Result<&'a T> {
    items.get(index.value()).ok_or_else(|| bad_index("it", what, index, items.len()))
}

impl<'a> Document<'a> {
    pub fn open(bytes: &'a [u8], files: &'a Files, warnings: &mut Warnings) -> Result<Self> {
        let (json, chunk) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let unreadable = |error: serde_json::Error| {
            let cause: String = error.to_string().chars().take(200).collect();
            damaged(format_args!("its JSON cannot be read: {cause}"))
        };
        let mut json: Value = serde_json::from_str(text(json).trim_end_matches('\0')).map_err(unreadable)?;
        check_support(&json, warnings)?;
        // `gltf-json` takes a scene with no nodes for a fault, and is as strict about what is of no use here.
        for scene in json.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten() {
            scene.as_object_mut().map(|scene| scene.entry("nodes").or_insert(Value::Array(Vec::new())));
        }
        json.as_object_mut().map(|root| [root.remove("animations"), root.remove("cameras")]);
        let root: Root = serde_json::from_value(json).map_err(unreadable)?;
        let buffers = vec![OnceCell::new(); root.buffers.len()];
        Ok(Self { root, files, chunk, buffers, memory: Budget::new(limits::MESH_BUFFER_BYTES) })
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = self.buffer(view.buffer)?;
        let (start, length) = (view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0);
        let (end, held) = (start.saturating_add(length), buffer.len());
        if end > held as u64 {
            return Err(damaged(format_args!("buffer view {index} ends at byte {end}, and its buffer has {held}")));
        }
        Ok((&buffer[start as usize..end as usize], view.byte_stride.map(|stride| stride.0)))
    }

    fn buffer(&self, index: Index<gltf_json::Buffer>) -> Result<&[u8]> {
        let buffer = item(&self.root.buffers, index, "buffer")?;
        let slot = &self.buffers[index.value()];
        if let Some(bytes) = slot.get() {
            return Ok(bytes);
        }
        let Some(uri) = &buffer.uri else {
            return self.chunk.ok_or_else(|| damaged(format_args!("buffer {index} has no data")));
        };
        self.memory.spend(buffer.byte_length.0)?;
        let bytes = match Uri::parse(uri) {
            Uri::Data(bytes) => bytes,
            // Any file will do as a buffer, so a stranger's mesh could show what lies elsewhere on the disk.
            Uri::File(name) if name.split(['/', '\\']).any(|part| part == "..") => {
                Err("a buffer must lie in the folder of the mesh, or below it".into())
            }
            Uri::File(name) => self.files.find(&name).and_then(|path| files::read(&path, buffer.byte_length.0)),
        };
        let bytes =
            bytes.map_err(|cause| unsupported(format_args!("its buffer {} cannot be read: {cause}", quoted(uri))))?;
        Ok(slot.get_or_init(|| bytes))
    }
}

pub enum Uri<'a> {
    Data(std::result::Result<Vec<u8>, Missing>),
    File(Cow<'a, str>),
}

impl<'a> Uri<'a> {
    pub fn parse(uri: &'a str) -> Self {
        let Some(data) = uri.strip_prefix("data:") else {
            return Self::File(percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
        };
        let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
        let engine = GeneralPurpose::new(&base64::alphabet::STANDARD, config);
        let bytes = data.split_once(";base64,").and_then(|(_, digits)| engine.decode(digits).ok());
        Self::Data(bytes.ok_or_else(|| "its data is not base64".into()))
    }
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let mut header = Cursor::new(bytes);
    let (_, version, length) = (header.take(4)?, header.i32()?, header.length()?);
    if version != 2 {
        return Err(unsupported(format_args!("this is a GLB of version {version}, and voxcast reads version 2")));
    }
    let (mut chunks, mut json, mut binary) = (header.section(length.saturating_sub(12))?, None, None);
    while !chunks.rest().is_empty() {
        let (length, kind) = (chunks.length()?, chunks.array()?);
        let data = Some(chunks.take(length)?);
        match &kind {
            b"JSON" => json = json.or(data),
            b"BIN\0" => binary = binary.or(data),
            _ => {}
        }
    }
    Ok((json.ok_or_else(|| damaged("the GLB has no JSON chunk"))?, binary))
}

fn check_support(json: &Value, warnings: &mut Warnings) -> Result<()> {
    if let Some(version) = json["asset"]["version"].as_str().filter(|version| !version.starts_with('2')) {
        return Err(unsupported(format_args!("this is glTF {}, and voxcast reads version 2", quoted(version))));
    }
    let names = |list: &str| json[list].as_array().into_iter().flatten().filter_map(Value::as_str);
    let is_known = |name: &str| KNOWN_EXTENSIONS.iter().any(|known| name.starts_with(known));
    if let Some(name) = names("extensionsRequired").find(|name| !is_known(name)) {
        let what = match name {
            "KHR_draco_mesh_compression" => "Draco compression",
            "EXT_meshopt_compression" | "KHR_meshopt_compression" => "meshopt compression",
            _ => "that",
        };
        let name = quoted(name);
        return Err(unsupported(format_args!(
            "it requires the extension {name}, which voxcast lacks; export it without {what}"
        )));
    }
    if names("extensionsUsed").any(|name| name == INSTANCING) {
        warnings.add(format_args!("the extension {INSTANCING} was ignored, so each mesh that uses it shows once"));
    }
    Ok(())
}
