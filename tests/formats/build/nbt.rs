//! Minecraft's schematics, as bare NBT.

/// A type byte and a payload.
#[derive(Clone)]
pub struct Tag(pub u8, pub Vec<u8>);

fn counted(count: usize, items: &[u8]) -> Vec<u8> {
    [&(count as i32).to_be_bytes(), items].concat()
}

pub fn int(value: i32) -> Tag {
    Tag(3, value.to_be_bytes().into())
}

pub fn string(text: &str) -> Tag {
    Tag(8, [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat())
}

pub fn short(value: i16) -> Tag {
    Tag(2, value.to_be_bytes().into())
}

pub fn double(value: f64) -> Tag {
    Tag(6, value.to_be_bytes().into())
}

pub fn bytes(items: &[u8]) -> Tag {
    Tag(7, counted(items.len(), items))
}

pub fn ints(items: &[i32]) -> Tag {
    Tag(11, counted(items.len(), &Vec::from_iter(items.iter().flat_map(|item| item.to_be_bytes()))))
}

pub fn longs(items: &[u64]) -> Tag {
    Tag(12, counted(items.len(), &Vec::from_iter(items.iter().flat_map(|item| item.to_be_bytes()))))
}

pub fn list(items: &[Tag]) -> Tag {
    let payloads = Vec::from_iter(items.iter().flat_map(|item| item.1.clone()));
    Tag(9, [vec![items.first().map_or(0, |item| item.0)], counted(items.len(), &payloads)].concat())
}

pub fn compound(entries: &[(&str, Tag)]) -> Tag {
    let entry = |(name, Tag(kind, payload)): &(&str, Tag)| [&[*kind], &*string(name).1, payload].concat();
    Tag(10, entries.iter().flat_map(entry).chain([0]).collect())
}

pub fn document(name: &str, entries: &[(&str, Tag)]) -> Vec<u8> {
    [vec![10], string(name).1, compound(entries).1].concat()
}

/// `size` is width, height and length. `indices` run along x, then z, then y.
pub fn schem(version: i32, size: [u16; 3], states: &[&str], indices: &[u32]) -> Vec<u8> {
    let mut varints = Vec::new();
    for mut index in indices.iter().copied() {
        while index >= 128 {
            varints.push(index as u8 | 128);
            index /= 128;
        }
        varints.push(index as u8);
    }
    let data = bytes(&varints);
    let palette = compound(&(0..).zip(states).map(|(index, &state)| (state, int(index))).collect::<Vec<_>>());
    let [width, height, length] = size.map(|side| Tag(2, side.to_be_bytes().into()));
    let mut entries = vec![("Version", int(version)), ("Width", width), ("Height", height), ("Length", length)];
    if version < 3 {
        entries.extend([("Palette", palette), ("BlockData", data)]);
        return document("Schematic", &entries);
    }
    entries.push(("Blocks", compound(&[("Palette", palette), ("Data", data)])));
    document("", &[("Schematic", compound(&entries))])
}

/// `{Name, Properties}` for text such as `oak_log[axis=x]`.
pub fn state(text: &str) -> Tag {
    let Some((name, pairs)) = text.trim_end_matches(']').split_once('[') else {
        return compound(&[("Name", string(text))]);
    };
    let pairs = pairs.split(',').filter_map(|pair| pair.split_once('=')).map(|(key, value)| (key, string(value)));
    compound(&[("Name", string(name)), ("Properties", compound(&Vec::from_iter(pairs)))])
}

pub fn region(position: [i32; 3], size: [i32; 3], states: &[&str], indices: &[u32]) -> Tag {
    region_of(position, size, &Vec::from_iter(states.iter().map(|text| state(text))), indices)
}

fn region_of(position: [i32; 3], size: [i32; 3], palette: &[Tag], indices: &[u32]) -> Tag {
    let bits = (2..).find(|bits| 1 << bits >= palette.len()).unwrap();
    let mut words = vec![0_u64; (indices.len() * bits).div_ceil(64)];
    for bit in 0..indices.len() * bits {
        words[bit / 64] |= u64::from(indices[bit / bits] >> (bit % bits) & 1) << (bit % 64);
    }
    let vector = |[x, y, z]: [i32; 3]| compound(&[("x", int(x)), ("y", int(y)), ("z", int(z))]);
    compound(&[
        ("Position", vector(position)),
        ("Size", vector(size)),
        ("BlockStatePalette", list(palette)),
        ("BlockStates", longs(&words)),
    ])
}

pub fn litematic(regions: &[(&str, Tag)]) -> Vec<u8> {
    document("", &[("Version", int(6)), ("Regions", compound(regions))])
}

/// One block of each entry of a palette, along x.
pub fn litematic_row(data_version: i32, palette: &[Tag]) -> Vec<u8> {
    let row = region_of([0; 3], [palette.len() as i32, 1, 1], palette, &Vec::from_iter(0..palette.len() as u32));
    document("", &[("MinecraftDataVersion", int(data_version)), ("Regions", compound(&[("row", row)]))])
}

/// An MCEdit schematic of ids and data values, which run along x, then z, then y.
pub fn schematic(size: [i16; 3], cells: &[(u8, u8)], more: &[(&str, Tag)]) -> Vec<u8> {
    let (ids, data): (Vec<_>, Vec<_>) = cells.iter().copied().unzip();
    let [width, height, length] = size.map(short);
    let usual =
        [("Width", width), ("Height", height), ("Length", length), ("Blocks", bytes(&ids)), ("Data", bytes(&data))];
    document("Schematic", &[&usual, more].concat())
}

/// A structure, with the place and the palette's entry of each block.
pub fn structure(data_version: i32, size: [i32; 3], states: &[&str], blocks: &[([i32; 3], i32)]) -> Vec<u8> {
    let block = |&(place, entry): &([i32; 3], i32)| compound(&[("pos", list(&place.map(int))), ("state", int(entry))]);
    let palette = list(&Vec::from_iter(states.iter().map(|text| state(text))));
    let blocks = list(&Vec::from_iter(blocks.iter().map(block)));
    document(
        "",
        &[("size", list(&size.map(int))), ("palette", palette), ("blocks", blocks), ("DataVersion", int(data_version))],
    )
}
