//! What biomes do to the colours of grass, leaves and water, from `biomes.txt`.
//!
//! A tinted block carries its biome as a property, as in `minecraft:oak_leaves[biome=swamp]`. One without is of the plains.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(super) const PROPERTY: &str = "biome";

/// One of the table's biomes, which stands for all later ones with the same colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Biome(u8);

/// A biome's place in the colour maps, and the colours that it has in place of theirs.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Climate {
    pub temperature: f32,
    /// Scaled by the temperature, as the maps are triangles.
    pub humidity: f32,
    pub grass: Option<u32>,
    pub foliage: Option<u32>,
    pub dry_foliage: Option<u32>,
    pub water: Option<u32>,
    pub has_dark_grass: bool,
}

struct Table {
    rows: Vec<(&'static str, Climate)>,
    by_name: FxHashMap<&'static str, Biome>,
    by_number: [Biome; 256],
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table { rows: Vec::new(), by_name: FxHashMap::default(), by_number: [Biome::PLAINS; 256] };
    for line in include_str!("biomes.txt").lines().filter(|line| !line.starts_with('#')) {
        let words: Vec<_> = line.split(' ').collect();
        let climate = Climate::parse(&words[2..]);
        let index = table.rows.iter().position(|(_, other)| *other == climate).unwrap_or(table.rows.len());
        if index == table.rows.len() {
            table.rows.push((words[0], climate));
        }
        table.by_name.insert(words[0], Biome(index as u8));
        if let Ok(number) = words[1].parse::<usize>() {
            table.by_number[number] = Biome(index as u8);
        }
    }
    table
});

impl Climate {
    fn parse(words: &[&str]) -> Self {
        const SWAMP_GRASS: u32 = 0x6a7039;
        let [temperature, downfall] = [0, 1].map(|at| words[at].parse::<f32>().expect("a number").clamp(0.0, 1.0));
        let value = |key: &str| words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        let color = |key| value(key).map(|hex| u32::from_str_radix(hex, 16).expect("a colour"));
        Self {
            temperature,
            humidity: temperature * downfall,
            grass: color("grass").or((value("grass_modifier") == Some("swamp")).then_some(SWAMP_GRASS)),
            foliage: color("foliage"),
            dry_foliage: color("dry_foliage"),
            water: color("water"),
            has_dark_grass: value("grass_modifier") == Some("dark_forest"),
        }
    }
}

impl Biome {
    /// Also what a mod's or a data pack's biome counts as.
    pub const PLAINS: Self = Self(0);

    pub fn named(name: &str) -> Self {
        TABLE.by_name.get(name.trim_start_matches("minecraft:")).copied().unwrap_or_default()
    }

    /// By its number up to 1.17.
    pub fn numbered(number: u32) -> Self {
        TABLE.by_number.get(number as usize).copied().unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        TABLE.rows[usize::from(self.0)].0
    }

    pub fn climate(self) -> Climate {
        TABLE.rows[usize::from(self.0)].1
    }
}
