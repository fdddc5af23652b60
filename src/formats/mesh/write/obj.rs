//! Wavefront's OBJ, with its materials and their pictures beside it.

use std::io::{self, Read, Write};
use std::path::Path;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::{REMEDY, pngs};
use crate::blocks::{Material, Visibility};
use crate::disk::{self, File};
use crate::formats::error::{FormatError, Result};
use crate::formats::mesh::limits;
use crate::mesh::{Coat, Extract, Mesh};
use crate::warnings::Warnings;
use crate::{is_stream, write_atomically};

/// The first line of a library, which marks it as one that may be replaced.
const SIGNATURE: [u8; 21] = *b"# Written by voxcast\n";

/// With no path it only finds the warnings.
pub fn write(path: Option<&Path>, extract: &Extract, warnings: &mut Warnings) -> Result<()> {
    let objects = objects(extract);
    let facets = objects.iter().flat_map(|object| object.mesh.values()).map(|facets| facets.len() as u64).sum();
    limits::OBJ_FACES.check(facets).map_err(|error| error.advising(REMEDY))?;
    let groups = extract.nodes.iter().filter(|node| node.grid.is_none() && !node.name.is_empty());
    warnings.count("an .obj has no tree, so named groups were dissolved", groups.count());
    let Some(path) = path else { return Ok(()) };
    if is_stream(path) {
        warnings.add("a stream has no place for the .mtl file, so colours and materials were left out");
        return write_atomically(path, |file| Ok(write_objects(file, &objects, &extract.coats)?));
    }

    let is_obj = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"));
    let stem =
        one_line(&if is_obj { path.file_stem() } else { path.file_name() }.unwrap_or_default().to_string_lossy());
    let library = library_name(path, &stem);
    // The others take their names only once the OBJ is written, so that a failure leaves an old set as it was.
    write_atomically(path, |file| {
        writeln!(file, "mtllib {library}")?;
        write_objects(file, &objects, &extract.coats)?;
        file.flush()?;
        write_library(path, &stem, &library, extract)
    })
}

/// Nobody named the library as an output, so one that another program wrote is left alone.
fn library_name(obj: &Path, stem: &str) -> String {
    let (usual, mut start) = (obj.with_file_name(format!("{stem}.mtl")), SIGNATURE.map(|_| 0));
    let is_own = disk::is_file(&usual)
        && File::open(&usual).and_then(|mut it| it.read_exact(&mut start)).is_ok()
        && start == SIGNATURE;
    format!("{stem}{}.mtl", if is_own || usual.symlink_metadata().is_err() { "" } else { ".voxcast" })
}

struct Object<'a> {
    name: &'a str,
    transform: DAffine3,
    mesh: &'a Mesh,
}

/// Each node that has faces, in the scene. One with no name takes that of the nearest group that has one.
fn objects(extract: &Extract) -> Vec<Object<'_>> {
    let (mut placed, mut objects) = (Vec::<(&str, DAffine3)>::new(), Vec::new());
    for node in &extract.nodes {
        let (group, outer) = node.parent.map_or(("model", DAffine3::IDENTITY), |parent| placed[parent]);
        let (name, transform) = (if node.name.is_empty() { group } else { &node.name }, outer * node.transform);
        placed.push((name, transform));
        objects.extend(node.grid.and_then(|grid| extract.meshes.get(&grid)).map(|mesh| Object {
            name,
            transform,
            mesh,
        }));
    }
    objects
}

/// A name that cannot end its line, continue it, or pass for an option or a comment.
fn one_line(name: &str) -> String {
    let is_harmful = |at: usize, c: char| c.is_control() || "\\\"#".contains(c) || at == 0 && "- ".contains(c);
    name.char_indices().map(|(at, c)| if is_harmful(at, c) { '_' } else { c }).collect()
}

/// Numbers the lines of one keyword, and writes each value once for as long as it remembers it.
struct Lines<const N: usize> {
    keyword: &'static str,
    count: usize,
    known: FxHashMap<[u64; N], usize>,
}

impl<const N: usize> Lines<N> {
    fn new(keyword: &'static str) -> Self {
        Self { keyword, count: 0, known: FxHashMap::default() }
    }

    fn number(&mut self, file: &mut impl Write, values: [f64; N]) -> io::Result<usize> {
        // Adding zero turns −0 into 0. The low bits of a round number are all zero, which hashes badly.
        let values = values.map(|value| (value * 1e9).round() / 1e9 + 0.0);
        let number = *self.known.entry(values.map(|value| value.to_bits().swap_bytes())).or_insert(self.count + 1);
        if number > self.count {
            self.count = number;
            file.write_all(self.keyword.as_bytes())?;
            values.iter().try_for_each(|value| write!(file, " {value}"))?;
            writeln!(file)?;
        }
        Ok(number)
    }
}

fn write_objects(file: &mut impl Write, objects: &[Object], coats: &[Coat]) -> io::Result<()> {
    let (mut positions, mut uvs, mut normals) = (Lines::new("v"), Lines::new("vt"), Lines::new("vn"));
    let mut corners = Vec::new();
    for &Object { name, transform, mesh } in objects {
        writeln!(file, "o {}", one_line(name))?;
        // Some readers give a vertex to one object only.
        positions.known = FxHashMap::default();
        let (for_normals, is_mirrored) =
            (transform.matrix3.inverse().transpose(), transform.matrix3.determinant() < 0.0);
        for (&coat, facets) in mesh {
            writeln!(file, "usemtl {}", coats[coat].name)?;
            for facet in facets {
                let normal: DVec3 = (for_normals * facet.normal.as_dvec3()).normalize_or_zero();
                let normal = normals.number(file, normal.into())?;
                corners.clear();
                for vertex in facet.vertices() {
                    let position = positions.number(file, transform.transform_point3(vertex.position.into()).into())?;
                    corners.push((position, uvs.number(file, [vertex.uv.x.into(), 1.0 - f64::from(vertex.uv.y)])?));
                }
                if is_mirrored {
                    corners.reverse();
                }
                write!(file, "f")?;
                corners.iter().try_for_each(|(position, uv)| write!(file, " {position}/{uv}/{normal}"))?;
                writeln!(file)?;
            }
        }
    }
    Ok(())
}

/// A picture is named by its content, so that it never replaces one that another file needs.
fn write_library(obj: &Path, stem: &str, library_name: &str, extract: &Extract) -> Result<()> {
    let put = |name: &str, bytes: &[u8]| {
        let path = obj.with_file_name(name);
        let written = disk::create_dir_all(path.parent().unwrap_or(obj))
            .and_then(|()| write_atomically(&path, |file| file.write_all(bytes)));
        written.map_err(|error| FormatError::from(error).about(name))
    };
    let mut names = Vec::new();
    for (picture, png) in extract.pictures.iter().zip(pngs(&extract.pictures)?) {
        let name =
            format!("{stem}-textures/{}-{:08x}.png", picture.name, crc32fast::hash(picture.texels.as_flattened()));
        put(&name, &png)?;
        names.push(name);
    }
    let mut library = Vec::from(SIGNATURE);
    for coat in &extract.coats {
        write_material(&mut library, coat, &names[coat.picture], extract.pictures[coat.picture].is_tile)?;
    }
    put(library_name, &library)
}

fn write_material(file: &mut impl Write, coat: &Coat, picture: &str, is_tile: bool) -> io::Result<()> {
    let Material { visibility, emission, roughness, metal, opacity, ior, .. } = coat.material;
    // For readers that know only Phong's model. Blender's rule gives the exponent.
    let (shine, exponent) = (if roughness < 1.0 { 0.5 } else { 0.0 }, (1000.0 * (1.0 - roughness).powi(2)).round());
    writeln!(file, "newmtl {}\nillum 2\nKd 1 1 1\nmap_Kd {picture}", coat.name)?;
    writeln!(file, "Ks {shine} {shine} {shine}\nNs {exponent}\nPr {roughness}\nPm {metal}")?;
    if emission > 0.0 {
        writeln!(file, "Ke {emission} {emission} {emission}\nmap_Ke {picture}")?;
    }
    if visibility == Visibility::Translucent {
        writeln!(file, "d {opacity}\nNi {ior}")?;
    }
    if visibility != Visibility::Opaque && is_tile {
        writeln!(file, "map_d {picture}")?;
    }
    writeln!(file)
}
