//! Text files as editors save them.

pub mod table;

/// Bytes that are not text.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("this is not UTF-8 text, nor UTF-16 with a byte order mark")]
pub struct NotText {
    /// The line of the first bad byte, counted from 1.
    pub line: usize,
}

/// Decodes UTF-8, or UTF-16 that has its byte order mark. Every line ending becomes `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.find(|character| character == '\0' || is_malformed && character == char::REPLACEMENT_CHARACTER) {
        Some(at) => Err(NotText { line: 1 + text[..at].matches('\n').count() }),
        None => Ok(text),
    }
}
