//! Tells legal low-range ASTC blocks from the rest, which would make the decoder panic.

/// Opaque magenta in BGRA, which the format prescribes for an illegal block.
pub const ERROR_COLOR: u32 = 0xffff_00ff;

/// The endpoint modes that hold high-range colour.
const HDR_MODES: [u32; 6] = [2, 3, 7, 11, 14, 15];

/// The 128 bits of a block.
#[derive(Clone, Copy)]
struct Bits(u128);

impl Bits {
    fn at(self, first: u32, count: u32) -> u32 {
        (self.0 >> first) as u32 & ((1 << count) - 1)
    }
}

/// The grid of interpolation weights that a block declares.
struct WeightGrid {
    width: u32,
    height: u32,
    planes: u32,
    /// How many values a weight can take.
    levels: u32,
}

impl WeightGrid {
    /// `None` for the reserved block modes.
    fn of(bits: Bits) -> Option<Self> {
        let (a, b) = (bits.at(5, 2), bits.at(7, 2));
        let (mut precise, mut dual) = (bits.at(9, 1), bits.at(10, 1));
        let (range, (width, height)) = match (bits.at(0, 2), bits.at(2, 2)) {
            (0, 0) => return None,
            (0, range) => match (b, a) {
                (0, _) => (range, (12, a + 2)),
                (1, _) => (range, (a + 2, 12)),
                (2, _) => {
                    precise = 0;
                    dual = 0;
                    (range, (a + 6, bits.at(9, 2) + 6))
                }
                (_, 0) => (range, (6, 10)),
                (_, 1) => (range, (10, 6)),
                _ => return None,
            },
            (range, 0) => (range, (b + 4, a + 2)),
            (range, 1) => (range, (b + 8, a + 2)),
            (range, 2) => (range, (a + 2, b + 8)),
            (range, _) if b < 2 => (range, (a + 2, b + 6)),
            (range, _) => (range, (b, a + 2)),
        };
        let levels = [2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32][(6 * precise + 2 * range + bits.at(4, 1) - 2) as usize];
        Some(Self { width, height, planes: 1 + dual, levels })
    }
}

/// The bits that `count` values take in the format's integer sequence coding.
fn sequence_bits(count: u32, levels: u32) -> u32 {
    let plain = levels.trailing_zeros();
    count * plain
        + match levels >> plain {
            3 => (8 * count).div_ceil(5),
            5 => (7 * count).div_ceil(3),
            _ => 0,
        }
}

pub fn is_legal(block: &[u8], block_width: u8, block_height: u8) -> bool {
    let bits = Bits(u128::from_le_bytes(block.try_into().expect("a block has 16 bytes")));
    let is_one_color = bits.at(0, 9) == 0x1fc;
    if is_one_color {
        return bits.at(9, 1) == 0;
    }
    let Some(grid) = WeightGrid::of(bits) else { return false };
    let weights = grid.width * grid.height * grid.planes;
    let weight_bits = sequence_bits(weights, grid.levels);
    let partitions = bits.at(11, 2) + 1;
    let fits = grid.width <= block_width.into() && grid.height <= block_height.into();
    if !fits || weights > 64 || !(24..=96).contains(&weight_bits) || partitions * grid.planes == 8 {
        return false;
    }

    // Partitions that differ in endpoint mode keep the rest of those modes just below the weights.
    let class = bits.at(23, 2);
    let spilled = if partitions > 1 && class > 0 { 3 * partitions - 4 } else { 0 };
    let packed_modes = bits.at(25, 4) | bits.at(128 - weight_bits - spilled, spilled) << 4;
    let modes = (0..partitions).map(|partition| match (partitions, class) {
        (1, _) => bits.at(13, 4),
        (_, 0) => packed_modes,
        _ => (class - 1 + (packed_modes >> partition & 1)) * 4 + (packed_modes >> (partitions + 2 * partition) & 3),
    });
    let endpoint_values: u32 = modes.clone().map(|mode| mode / 4 * 2 + 2).sum();
    let header_bits = if partitions == 1 { 17 } else { 29 } + spilled + 2 * (grid.planes - 1);
    endpoint_values <= 18
        && header_bits + sequence_bits(endpoint_values, 6) + weight_bits <= 128
        && modes.clone().all(|mode| !HDR_MODES.contains(&mode))
}
