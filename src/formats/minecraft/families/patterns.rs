//! The little pictures in `patterns.txt`, which take their colours from the block that shows them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

const SIDE: usize = Drawing::SIDE as usize;

pub(super) type Pattern = [&'static str; SIDE];

static PATTERNS: LazyLock<FxHashMap<&str, Pattern>> = LazyLock::new(|| {
    let lines = include_str!("patterns.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<Vec<_>> = lines.map(|line| line.split_whitespace().collect()).collect();
    let column = |band: &[Vec<&'static str>], at: usize| (band[0][at], std::array::from_fn(|row| band[row + 1][at]));
    lines.chunks(SIDE + 1).flat_map(|band| (0..band[0].len()).map(move |at| column(band, at))).collect()
});

pub(super) fn exists(name: &str) -> bool {
    PATTERNS.contains_key(name)
}

/// A pattern with its colours.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::formats::minecraft) struct Drawing {
    pub(super) pattern: &'static str,
    pub color: [u8; 3],
    pub(super) accent: [u8; 3],
    /// The rows that it is moved down by, which is how a crop starts small.
    pub(super) sunk: u32,
}

impl Drawing {
    pub const SIDE: u32 = 16;

    pub fn texel(&self, x: u32, y: u32) -> [u8; 4] {
        let sign =
            y.checked_sub(self.sunk).map_or(b'.', |row| PATTERNS[self.pattern][row as usize].as_bytes()[x as usize]);
        let [red, green, blue] = match sign {
            b'0'..=b'9' => shade(self.color, i32::from(sign) - i32::from(b'5')),
            b'a' => self.accent,
            b'A' => shade(self.accent, -2),
            _ => fixed_color(sign).unwrap_or(self.color),
        };
        let alpha = match sign {
            b'.' => 0,
            b'\'' => 18,
            b'"' => 90,
            _ => 255,
        };
        [red, green, blue, alpha]
    }
}

/// A step is a share of the colour and a little more, so that black wool has a weave too.
fn shade(color: [u8; 3], steps: i32) -> [u8; 3] {
    color.map(|channel| (i32::from(channel) * (100 + 7 * steps) / 100 + 2 * steps).clamp(0, 255) as u8)
}

fn fixed_color(sign: u8) -> Option<[u8; 3]> {
    let hex: u32 = match sign {
        b'k' => 0x1c1c20,
        b'd' => 0x4a4a4e,
        b's' => 0x7e7e7e,
        b'i' => 0xc0c0c4,
        b'w' => 0xf4f4f0,
        b'm' => 0xb0a49a,
        b'b' => 0x6d5534,
        b'p' => 0xa58450,
        b'e' => 0x876144,
        b'E' => 0x70503a,
        b'+' => 0x9a7452,
        b'g' => 0x4e8c30,
        b'G' => 0x35641f,
        b'y' => 0xffd84a,
        b'o' => 0xf08c20,
        b'r' => 0xc42c20,
        b'R' => 0x7c2418,
        b'u' => 0x3c5cb0,
        b'c' => 0x48c8d8,
        _ => return None,
    };
    let [_, color @ ..] = hex.to_be_bytes();
    Some(color)
}
