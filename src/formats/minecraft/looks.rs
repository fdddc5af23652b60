//! What blocks look like without textures: a table of single blocks, and rules for the families.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::names;
use crate::blocks::{Material, Visibility};

/// The sections of `looks.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Matte,
    /// Matte, and also comes as slabs, stairs and walls.
    Masonry,
    Metal,
    Lamp,
    /// A light much smaller than its cell.
    Flame,
    Glass,
    Water,
    /// Covers little of its cell.
    Small,
    /// Takes up a cell and is never seen.
    Invisible,
}

#[derive(Clone, Copy)]
pub(super) struct Look {
    pub color: [u8; 3],
    pub kind: Kind,
}

impl Look {
    pub const UNKNOWN: Self = Self { color: [150; 3], kind: Kind::Matte };

    pub fn material(self) -> Material {
        let Self { color, kind } = self;
        let translucent =
            |opacity| Material { visibility: Visibility::Translucent, opacity, ior: 1.0, ..Material::matte(color) };
        match kind {
            Kind::Matte | Kind::Masonry => Material::matte(color),
            Kind::Metal => Material { metal: 0.6, ..Material::metal(color, 0.45) },
            Kind::Lamp => Material::emissive(color, 2.0),
            Kind::Flame => Material { emission: 1.5, ..translucent(0.5) },
            Kind::Glass => Material { opacity: 0.2, ..Material::glass(color) },
            Kind::Water => Material { opacity: 0.3, absorption: 0.25, ior: 1.33, ..Material::glass(color) },
            Kind::Small => translucent(0.4),
            Kind::Invisible => translucent(0.0),
        }
    }

    fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Moves the colour `percent` of the way to another's.
    fn toward(self, other: Self, percent: u16) -> Self {
        let mix =
            |at: usize| (u16::from(self.color[at]) * (100 - percent) + u16::from(other.color[at]) * percent) / 100;
        Self { color: [0, 1, 2].map(|at| mix(at) as u8), ..self }
    }
}

static TABLE: LazyLock<FxHashMap<&str, Look>> = LazyLock::new(|| {
    let (mut table, mut kind) = (FxHashMap::default(), Kind::Matte);
    for line in include_str!("looks.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            let heading = StrDeserializer::<Error>::new(heading.trim_end_matches(']'));
            kind = Kind::deserialize(heading).expect("every heading is a kind");
            continue;
        }
        for entry in line.split_whitespace() {
            let (name, hex) = entry.split_once('=').expect("every entry has a colour");
            let [_, color @ ..] = u32::from_str_radix(hex, 16).expect("every colour is hexadecimal").to_be_bytes();
            table.insert(name, Look { color, kind });
        }
    }
    table
});

pub(super) const DYES: [&str; 16] = [
    "white",
    "light_gray",
    "gray",
    "black",
    "brown",
    "red",
    "orange",
    "yellow",
    "lime",
    "green",
    "cyan",
    "light_blue",
    "blue",
    "purple",
    "magenta",
    "pink",
];

/// The ends of the names of small things, whatever they are made of.
const SMALL_SHAPES: &[&str] = &["_button", "_pressure_plate", "_sign", "_banner", "_candle", "_fan"];

/// The look of a block, by its name without the namespace.
pub(super) fn of(name: &str) -> Option<Look> {
    let look = names::stand_ins(name).find_map(|name| listed(&name).or_else(|| of_family(&name)));
    let look = look.or_else(|| listed(&format!("any_{}", name.rsplit('_').next()?)))?;
    let small = name.starts_with("potted_") || SMALL_SHAPES.iter().any(|shape| name.ends_with(shape));
    Some(if small { look.of_kind(Kind::Small) } else { look })
}

pub(super) fn listed(name: &str) -> Option<Look> {
    TABLE.get(name).copied()
}

#[cfg(not(web))]
pub(super) fn masonry() -> impl Iterator<Item = &'static str> {
    TABLE.iter().filter(|(_, look)| look.kind == Kind::Masonry).map(|(&name, _)| name)
}

/// The main colour and the accent of a block whose pattern has two.
pub(super) fn two_colors(name: &str) -> Option<[[u8; 3]; 2]> {
    let own = of(name)?;
    let heartwood = || {
        let (species, _) = name.trim_start_matches("stripped_").rsplit_once('_')?;
        listed(&format!("{species}_planks"))
    };
    let accent =
        listed(&format!("{name}/accent")).or_else(|| listed(&format!("any_{}/accent", name.rsplit('_').next()?)));
    let pair = rock_and_vein(name).or_else(|| Some([own, accent.or_else(heartwood)?]))?;
    Some(pair.map(|look| look.color))
}

fn rock_and_vein(name: &str) -> Option<[Look; 2]> {
    let mineral = name.strip_suffix("_ore")?;
    let (rock, mineral) = match mineral.split_once('_') {
        Some(("deepslate", mineral)) => ("deepslate", mineral),
        Some(("nether", mineral)) => ("netherrack", mineral),
        _ => ("stone", mineral),
    };
    let vein = listed(&format!("raw_{mineral}_block")).or(listed(&format!("{mineral}_block")));
    Some([listed(rock)?, vein.or(listed(rock))?])
}

fn of_family(name: &str) -> Option<Look> {
    let sibling = |end: &str, other: &str| listed(&format!("{}{other}", name.strip_suffix(end)?));
    let dyed = |end: &str| sibling(end, "_wool");
    let stripped = || {
        let species = name.strip_prefix("stripped_")?.rsplit_once('_')?.0;
        listed(&format!("{species}_planks"))
    };
    let ore = || rock_and_vein(name).map(|[rock, vein]| rock.toward(vein, 30));
    let coral = || {
        let (species, form) = name.split_once("_coral")?;
        let look = listed(&format!("{}_coral_block", species.split('_').next()?))?;
        Some(look.of_kind(if form == "_block" { Kind::Matte } else { Kind::Small }))
    };

    (dyed("_stained_glass").map(|dye| dye.of_kind(Kind::Glass)))
        .or_else(|| Some(dyed("_glazed_terracotta")?.toward(listed("white_wool")?, 20)))
        .or_else(|| Some(dyed("_terracotta")?.toward(listed("terracotta")?, 55)))
        .or_else(|| Some(dyed("_concrete_powder")?.toward(listed("white_wool")?, 15)))
        .or_else(|| Some(dyed("_concrete")?.toward(listed("black_wool")?, 10)))
        .or_else(|| Some(listed(name.strip_prefix("mossy_")?)?.toward(listed("moss_block")?, 30)))
        .or_else(|| sibling("_sapling", "_leaves").map(|leaves| leaves.of_kind(Kind::Small)))
        .or_else(stripped)
        .or_else(ore)
        .or_else(coral)
}
