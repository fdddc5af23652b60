//! Which subfolders of a pack apply, by `pack.mcmeta` and the game's pack format.

use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::Value;

/// The pack format of 26.1, the newest release in the table of blocks.
const NEWEST_FORMAT: u32 = 84;

/// The `version.json` of the game's jar.
#[derive(Deserialize)]
pub(super) struct GameVersion {
    pack_version: Value,
}

impl GameVersion {
    pub fn pack_format(&self) -> Option<u32> {
        let version = &self.pack_version;
        [version, &version["resource"], &version["resource_major"]].into_iter().find_map(number)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Metadata {
    pack: Value,
    overlays: Overlays,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Overlays {
    entries: Vec<Value>,
}

impl Metadata {
    /// The folders that apply, lowest first. With no game to ask, the format is the newest that the pack supports.
    pub fn overlays(&self, game_format: Option<u32>) -> Vec<String> {
        let supported = formats(&self.pack, "supported_formats").or_else(|| formats(&self.pack, "pack_format"));
        let own_format = supported.map(|range| NEWEST_FORMAT.min(*range.end()).max(*range.start()));
        let format = game_format.or(own_format).unwrap_or(NEWEST_FORMAT);
        let applies = |entry: &&Value| formats(entry, "formats").is_some_and(|range| range.contains(&format));
        let folder = |entry: &Value| entry["directory"].as_str().map(str::to_ascii_lowercase);
        self.overlays.entries.iter().filter(applies).filter_map(folder).collect()
    }
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64().map(|number| number.try_into().unwrap_or(u32::MAX))
}

/// From 1.21.9 a range is `min_format` and `max_format`, each a number or `[major, minor]`. Before, it is under `key`:
/// one number, two, or their names.
fn formats(holder: &Value, key: &str) -> Option<RangeInclusive<u32>> {
    let major = |value: &Value| number(value).or_else(|| number(&value[0]));
    let old = &holder[key];
    let first =
        major(&holder["min_format"]).or_else(|| [old, &old[0], &old["min_inclusive"]].into_iter().find_map(number));
    let last =
        major(&holder["max_format"]).or_else(|| [old, &old[1], &old["max_inclusive"]].into_iter().find_map(number));
    first.or(last).map(|_| first.unwrap_or(0)..=last.unwrap_or(u32::MAX))
}
