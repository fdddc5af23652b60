//! Stable ids with their commonest words as one byte each, so that a patch of one block with a state stays small.

/// Byte 128 and those after it stand for these. Patches depend on the order, so the list never changes.
#[rustfmt::skip]
const WORDS: [&str; 40] = [
    "core:", "minecraft:", "cobblestone", "stone", "plank", "glass", "_stairs", "_slab", "_pane", "fence",
    "facing=", "half=", "shape=", "type=", "axis=", "waterlogged=", "powered=", "open=", "hinge=", "level=",
    "north", "east", "south", "west", "bottom", "top", "upper", "lower", "double", "straight",
    "inner_", "outer_", "left", "right", "=true", "=false", "true", "false", "none", "torch",
];
const FIRST_WORD: u8 = 128;

/// More than the bytes of any id.
const LONGEST: usize = 2048;

pub(super) fn shorten(id: &str) -> Vec<u8> {
    let (mut rest, mut short) = (id.as_bytes(), Vec::new());
    while let Some(&byte) = rest.first() {
        let word = WORDS.iter().position(|word| rest.starts_with(word.as_bytes()));
        short.push(word.map_or(byte, |index| FIRST_WORD + index as u8));
        rest = &rest[word.map_or(1, |index| WORDS[index].len())..];
    }
    short
}

/// Bytes that [`shorten`] cannot have written give text that is no id.
pub(super) fn expand(short: &[u8]) -> String {
    let mut id = String::new();
    for &byte in short.iter().take(LONGEST) {
        match byte.checked_sub(FIRST_WORD).and_then(|index| WORDS.get(usize::from(index))) {
            Some(word) => id.push_str(word),
            None => id.push(byte.into()),
        }
    }
    id
}
