//! How names changed from one version of the game to the next. Versions go by their `DataVersion` numbers.

use super::{State, facts, legacy};

pub(in crate::formats::minecraft) const RELEASE_1_12: i32 = 1343;
/// The snapshot before 1.13 that gave each variant of a block a name of its own.
pub(in crate::formats::minecraft) const FLATTENING: i32 = 1451;
pub(super) const RELEASE_1_13: i32 = 1519;
/// The snapshot before 1.14 in which `stone_slab` became `smooth_stone_slab`, and a new block took its name.
const NEW_STONE_SLAB: i32 = 1802;
const RELEASE_1_16: i32 = 2566;
/// From here a name without properties means the block's default state.
const RELEASE_26_3: i32 = 5023;

/// Old and new names of one block. No other block has had either since 1.13.
const RENAMES: &[[&str; 2]] = &[
    ["sign", "oak_sign"],
    ["wall_sign", "oak_wall_sign"],
    ["grass_path", "dirt_path"],
    ["grass", "short_grass"],
    ["chain", "iron_chain"],
];

/// Endings of names that only the snapshots before 1.13 had, and what the release made of them.
const SNAPSHOT_ENDINGS: &[[&str; 2]] = &[
    ["_bark", "_wood"],
    ["mob_spawner", "spawner"],
    ["melon_block", "melon"],
    ["sea_grass", "seagrass"],
    ["kelp_top", "kelp"],
];

/// What the names of one file mean.
#[derive(Clone, Copy)]
pub(in crate::formats::minecraft) struct Dialect {
    data_version: Option<i32>,
}

impl Dialect {
    /// Some converters stamp every file with 1.12's number, so a palette that 1.12 cannot have written overrules it.
    pub fn of<'a>(data_version: Option<i32>, mut palette: impl Iterator<Item = &'a State>) -> Self {
        let is_true = |&version: &i32| version >= FLATTENING || !palette.any(legacy::is_later);
        Self { data_version: data_version.filter(is_true) }
    }

    /// Whether its states lack what follows from their neighbours, such as the corners of stairs.
    pub fn lacks_links(self) -> bool {
        self.data_version.is_some_and(|version| version < FLATTENING)
    }

    /// The state as versions since 1.14 spell it. Names that are only out of date stay, as they mislead nobody.
    pub fn read(self, state: State) -> State {
        match self.data_version.filter(|_| state.is_vanilla()) {
            Some(..FLATTENING) => legacy::flatten(state),
            Some(..RELEASE_1_13) if let Some(name) = released_name(&state.name) => State { name, ..state },
            Some(..NEW_STONE_SLAB) if state.name == "stone_slab" => State { name: "smooth_stone_slab".into(), ..state },
            Some(RELEASE_26_3..) if state.properties.is_empty() => state.with_defaults(),
            _ => state,
        }
    }
}

fn released_name(name: &str) -> Option<String> {
    let renamed = SNAPSHOT_ENDINGS.iter().find_map(|[old, new]| Some(format!("{}{new}", name.strip_suffix(old)?)));
    renamed.or_else(|| (name == "portal").then(|| "nether_portal".into()))
}

/// The earlier or later name of a block.
pub(in crate::formats::minecraft) fn other_names(name: &str) -> impl Iterator<Item = &'static str> {
    let pairs = RENAMES.iter().filter(move |pair| pair.contains(&name));
    pairs.flatten().copied().filter(move |&other| other != name)
}

impl State {
    /// The same block in the terms of the newest version.
    pub fn modernised(mut self) -> Self {
        if let Some([_, new]) = RENAMES.iter().find(|[old, _]| self.is_vanilla() && *old == self.name) {
            self.name = (*new).into();
        }
        if self.name.ends_with("_wall") {
            self.respell_sides([["true", "low"], ["false", "none"]]);
        }
        if self.name == "cauldron" && self.number("level") > 0 {
            self.name = "water_cauldron".into();
        } else if self.name == "cauldron" {
            self.properties.remove("level");
        }
        self
    }

    /// Every way in which some version spells this state, starting with its own.
    pub fn spellings(&self) -> Vec<Self> {
        let modern = self.clone().modernised();
        let mut spellings = vec![self.clone(), modern.clone()];
        let renamed = other_names(&modern.name).filter(|_| self.is_vanilla());
        spellings.extend(renamed.map(|name| Self { name: name.into(), ..modern.clone() }));
        let mut old = modern;
        match old.name.as_str() {
            "cauldron" => old.set("level", "0"),
            "water_cauldron" => old.name = "cauldron".into(),
            name if name.ends_with("_wall") => {
                old.respell_sides([["low", "true"], ["tall", "true"], ["none", "false"]])
            }
            _ => {}
        }
        spellings.push(old);
        spellings.dedup();
        spellings
    }

    /// The spelling that a release knows, if there is one.
    pub fn in_release(&self, data_version: i32) -> Option<Self> {
        self.spellings().into_iter().find(|state| facts::exists(state, data_version))
    }

    fn respell_sides<const N: usize>(&mut self, changes: [[&str; 2]; N]) {
        for side in ["north", "east", "south", "west"] {
            if let Some([_, new]) = changes.iter().find(|[old, _]| *old == self.get(side)) {
                self.set(side, new);
            }
        }
    }
}

/// The release to name in a file of these states: the oldest that has them all, since the game reads older files and
/// not newer ones. Releases before 1.16 come last, because upgrading from them rewires redstone.
pub(in crate::formats::minecraft) fn best_release(states: &[&State]) -> i32 {
    let (early, late): (Vec<_>, Vec<_>) = facts::releases().into_iter().partition(|&release| release < RELEASE_1_16);
    let misfits = |&release: &i32| {
        let respelled = states.iter().filter(|state| state.is_vanilla() && !facts::exists(state, release));
        let lost = respelled.clone().filter(|state| state.in_release(release).is_none());
        (lost.count(), respelled.count())
    };
    late.into_iter().chain(early).min_by_key(misfits).expect("the table has releases")
}
