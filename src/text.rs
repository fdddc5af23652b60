//! Text files as editors save them.

/// Decodes UTF-8 or UTF-16, with or without a byte order mark. On failure, gives the line of the first bad byte.
pub fn decode(bytes: &[u8]) -> Result<String, usize> {
    // These files open with an ASCII character, so without a mark a zero byte tells UTF-16 and its order.
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => decode_utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => decode_utf16(bytes, u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map_err(|error| last_line(&bytes[..error.valid_up_to()]))?.to_owned(),
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, usize> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::new();
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| last_line(text.as_bytes()))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(last_line(text.as_bytes())) }
}

fn last_line(text: &[u8]) -> usize {
    1 + text.iter().filter(|&&byte| byte == b'\n').count()
}
