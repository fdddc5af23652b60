//! Indices into a section's palette, packed in big-endian words of 64 bits from the low end.

use crate::formats::error::{Result, damaged};

/// All are less than `entries`. Before 1.16 an index may straddle two words, and since then the words are padded. The
/// length tells which, and does so even where a converter has stamped the wrong version.
pub(super) fn unpack_indices<const N: usize>(bytes: &[u8], entries: usize, least_bits: u32) -> Result<[u16; N]> {
    let words = bytes.as_chunks::<8>().0;
    let needed = entries.next_power_of_two().ilog2().max(least_bits) as usize;
    // A palette that has shrunk may keep its wider indices.
    let layouts =
        (needed..=16).flat_map(|bits| [(bits, N.div_ceil(64 / bits), false), (bits, (N * bits).div_ceil(64), true)]);
    let Some((bits, _, straddles)) = { layouts }.find(|&(_, length, _)| length == words.len()) else {
        return Err(damaged(format_args!("{} words cannot hold {N} indices into a palette of {entries}", words.len())));
    };
    let (mut indices, mask) = ([0; N], (1 << bits) - 1);
    if straddles {
        let (mut words, mut pending, mut count) = (words.iter(), 0_u128, 0);
        for index in &mut indices {
            if count < bits {
                pending |= u128::from(words.next().map_or(0, |word| u64::from_be_bytes(*word))) << count;
                count += 64;
            }
            *index = (pending as u64 & mask) as u16;
            (pending, count) = (pending >> bits, count - bits);
        }
    } else {
        for (group, word) in indices.chunks_mut(64 / bits).zip(words) {
            let mut word = u64::from_be_bytes(*word);
            for index in group {
                *index = (word & mask) as u16;
                word >>= bits;
            }
        }
    }
    match indices.iter().fold(0, |highest, &index| index.max(highest)) {
        highest if usize::from(highest) < entries => Ok(indices),
        highest => Err(damaged(format_args!("a cell holds entry {highest} of a palette of {entries}"))),
    }
}
