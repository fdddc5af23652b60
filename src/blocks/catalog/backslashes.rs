//! Lets a Windows path be pasted into a catalog as it is.
//!
//! RON would refuse `"textures\stone.png"`, and read `"textures\rings.png"` with a carriage return in it.

/// The fields whose strings are paths.
const PATH_FIELDS: [&str; 16] = [
    "atlas", "all", "side", "top", "bottom", "north", "south", "east", "west", "neg_x", "neg_y", "neg_z", "pos_x",
    "pos_y", "pos_z", "texture",
];

/// Turns the backslashes in paths into slashes. Other strings keep their escapes, and every byte keeps its place.
pub fn to_slashes(text: String) -> String {
    let mut bytes = text.into_bytes();
    let (mut at, mut in_path_field) = (0, false);
    while let Some(rest @ [first, ..]) = bytes.get(at..) {
        let length = match rest {
            [b'/', b'/', ..] => length_while(rest, |byte| byte != b'\n'),
            [b'/', b'*', ..] => block_comment_length(rest),
            [b'r', b'"' | b'#', ..] => raw_string_length(rest),
            [b'"', ..] => {
                let length = string_length(rest);
                if in_path_field {
                    replace_backslashes(&mut bytes[at..at + length]);
                }
                length
            }
            _ if first.is_ascii_alphabetic() => {
                let word = &rest[..length_while(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'_')];
                in_path_field =
                    PATH_FIELDS.iter().any(|field| field.as_bytes() == word) || in_path_field && word == b"Some";
                word.len()
            }
            _ => 1,
        };
        at += length;
    }
    String::from_utf8(bytes).expect("only ASCII has changed")
}

/// Leaves the escapes that a program writing a catalog would use for a quote or a rare character.
fn replace_backslashes(string: &mut [u8]) {
    let mut at = 0;
    while at < string.len() {
        match string[at..] {
            [b'\\', b'\\' | b'"' | b'\'', ..] | [b'\\', b'u', b'{', ..] => at += 1,
            [b'\\', ..] => string[at] = b'/',
            _ => {}
        }
        at += 1;
    }
}

fn length_while(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| belongs(byte)).count()
}

fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != b'"' {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

fn raw_string_length(text: &[u8]) -> usize {
    let hashes = length_while(&text[1..], |byte| byte == b'#');
    if text.get(1 + hashes) != Some(&b'"') {
        return 1 + hashes;
    }
    let closes = |&at: &usize| text[at] == b'"' && length_while(&text[at + 1..], |byte| byte == b'#') >= hashes;
    (2 + hashes..text.len()).find(closes).map_or(text.len(), |quote| quote + 1 + hashes)
}

fn block_comment_length(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        let (length, nesting) = match text[at..] {
            [b'/', b'*', ..] => (2, 1),
            [b'*', b'/', ..] => (2, -1),
            _ => (1, 0),
        };
        at += length;
        depth += nesting;
    }
    at
}
