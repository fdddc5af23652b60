//! MagicaVoxel's records.

use std::io::Write;

use super::words;

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

pub fn record(tag: &str, content: &[u8]) -> Vec<u8> {
    [tag.as_bytes(), &words(&[content.len() as i32, 0]), content].concat()
}

pub fn file(records: &[Vec<u8>]) -> Vec<u8> {
    let body = records.concat();
    [b"VOX ", &*words(&[150]), b"MAIN", &words(&[0, body.len() as i32]), &body].concat()
}

pub fn dict(pairs: Pairs) -> Vec<u8> {
    let string = |text: &str| [&words(&[text.len() as i32]), text.as_bytes()].concat();
    words(&[pairs.len() as i32])
        .into_iter()
        .chain(pairs.iter().flat_map(|(k, v)| [string(k), string(v)].concat()))
        .collect()
}

pub fn model(size: [i32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    let listed = [&words(&[voxels.len() as i32]), voxels.as_flattened()].concat();
    [record("SIZE", &words(&size)), record("XYZI", &listed)].concat()
}

/// As Teardown writes it: flushed, and never finished.
pub fn packed_model(size: [i32; 3], cells: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(words(&size), flate2::Compression::fast());
    encoder.write_all(cells).and_then(|()| encoder.flush()).unwrap();
    [record("SIZE", &words(&size)), record("TDCZ", encoder.get_ref())].concat()
}

pub fn transform(id: i32, child: i32, layer: i32, attributes: Pairs, frames: &[Pairs]) -> Vec<u8> {
    let keys = frames.iter().flat_map(|frame| dict(frame)).collect();
    record("nTRN", &[words(&[id]), dict(attributes), words(&[child, -1, layer, frames.len() as i32]), keys].concat())
}

pub fn group(id: i32, attributes: Pairs, children: &[i32]) -> Vec<u8> {
    record("nGRP", &[words(&[id]), dict(attributes), words(&[children.len() as i32]), words(children)].concat())
}

/// Each key is a frame and a model.
pub fn shape(id: i32, attributes: Pairs, keys: &[(u32, i32)]) -> Vec<u8> {
    let key = |&(frame, model): &(u32, i32)| [words(&[model]), dict(&[("_f", &frame.to_string())])].concat();
    let all = keys.iter().flat_map(key).collect();
    record("nSHP", &[words(&[id]), dict(attributes), words(&[keys.len() as i32]), all].concat())
}

pub fn layer(id: i32, hidden: bool) -> Vec<u8> {
    record("LAYR", &[words(&[id]), dict(&[("_hidden", if hidden { "1" } else { "0" })]), words(&[-1])].concat())
}

pub fn material(index: i32, attributes: Pairs) -> Vec<u8> {
    record("MATL", &[words(&[index]), dict(attributes)].concat())
}

pub fn old_material(index: i32, kind: i32, weight: f32, present: i32, values: &[f32]) -> Vec<u8> {
    let values = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    record("MATT", &[words(&[index, kind, weight.to_bits() as i32, present]), values].concat())
}
