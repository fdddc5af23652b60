//! The names by which a pack's files refer to one another.

use std::fmt;

use serde::Deserialize;

use crate::formats::error::quoted;

/// `namespace:path`, such as `minecraft:block/stone`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub(in crate::formats::minecraft) struct Location {
    namespace: String,
    path: String,
}

impl TryFrom<String> for Location {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let lower = text.to_ascii_lowercase();
        let (namespace, path) = lower.split_once(':').unwrap_or(("", &lower));
        if path.starts_with(['/', '\\']) || lower.split([':', '/', '\\']).any(|step| step == "..") {
            return Err(format!("the path {} leaves the pack", quoted(&text)));
        }
        if text.len() > 1024 || text.contains(char::is_control) {
            return Err(format!("{} is not the name of a file", quoted(&text)));
        }
        Ok(Self { namespace: if namespace.is_empty() { "minecraft" } else { namespace }.into(), path: path.into() })
    }
}

impl Location {
    /// Before 1.13, blockstates left out `block/`.
    pub fn model_paths(&self) -> [String; 2] {
        ["", "block/"].map(|folder| format!("{}/models/{folder}{}.json", self.namespace, self.path))
    }

    pub fn texture_path(&self) -> String {
        format!("{}/textures/{}.png", self.namespace, self.path)
    }

    /// Whether it names a model that the game draws with code of its own.
    pub fn is_built_in(&self) -> bool {
        self.path.starts_with("builtin/")
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.namespace, self.path)
    }
}
