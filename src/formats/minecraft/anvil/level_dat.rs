//! Where `level.dat` says that the player and the spawn are.

use std::io::Read;
use std::path::Path;

use fastnbt::Value;
use flate2::read::GzDecoder;
use glam::{DVec3, IVec3};

use super::folder::{END, NETHER, OVERWORLD, dimension_name};
use crate::disk::{self, File};
use crate::formats::error::Result;
use crate::formats::limits;
use crate::formats::minecraft::nbt::Document;

#[derive(Default)]
pub(super) struct LevelDat {
    /// With its dimension.
    pub spawn: Option<(IVec3, String)>,
    pub player: Option<Player>,
}

pub(super) struct Player {
    pub feet: DVec3,
    pub gaze: DVec3,
    pub dimension: String,
}

fn read_nbt(path: &Path) -> Result<Value> {
    let source: Box<dyn Read> = Box::new(GzDecoder::new(File::open(path)?));
    Document::inflate(source, limits::COLUMN_BYTES, limits::COLUMN_TAGS)?.parse()
}

fn field<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    if let Value::Compound(fields) = value { fields.get(key) } else { None }
}

fn numbers<const N: usize>(value: &Value) -> Option<[f64; N]> {
    let numbers: Vec<_> = match value {
        Value::List(items) => items.iter().map(Value::as_f64).collect::<Option<_>>()?,
        Value::IntArray(items) => items.iter().map(|&item| item.into()).collect(),
        _ => return None,
    };
    <[f64; N]>::try_from(numbers).ok().filter(|numbers| numbers.iter().all(|number| number.is_finite()))
}

/// Up to 1.15 dimensions had numbers.
fn dimension(value: Option<&Value>) -> String {
    match value.map(|value| (value.as_str(), value.as_i64())) {
        Some((Some(name), _)) => dimension_name(name),
        Some((_, Some(-1))) => NETHER.into(),
        Some((_, Some(1))) => END.into(),
        Some((_, Some(number))) if number != 0 => format!("dim{number}"),
        _ => OVERWORLD.into(),
    }
}

impl LevelDat {
    pub fn read(path: &Path) -> Result<Self> {
        let root = read_nbt(path)?;
        let Some(data) = field(&root, "Data") else { return Ok(Self::default()) };
        let old_spawn = || {
            let [x, y, z] = ["SpawnX", "SpawnY", "SpawnZ"].map(|key| field(data, key)?.as_f64());
            Some([x?, y?, z?])
        };
        let new_spawn = field(data, "spawn");
        let spawn = new_spawn.and_then(|spawn| numbers(field(spawn, "pos")?)).or_else(old_spawn);
        let spawn_dimension = dimension(new_spawn.and_then(|spawn| field(spawn, "dimension")));

        // From 26.1 the player has a file of their own.
        let own_file = || {
            let hex =
                numbers::<4>(field(data, "singleplayer_uuid")?)?.map(|part| format!("{:08x}", part as i32)).concat();
            let uuid = [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-");
            let path = path.with_file_name("players").join("data").join(uuid + ".dat");
            Player::of(&disk::is_file(&path).then(|| read_nbt(&path).ok())??)
        };
        let player = field(data, "Player").and_then(Player::of).or_else(own_file);
        Ok(Self { spawn: spawn.map(|cell| (DVec3::from(cell).as_ivec3(), spawn_dimension)), player })
    }
}

impl Player {
    fn of(player: &Value) -> Option<Self> {
        // A yaw of 0 looks south, and a positive pitch down.
        let [yaw, pitch] = field(player, "Rotation").and_then(numbers).unwrap_or([0.0; 2]);
        let (yaw, pitch) = (yaw.to_radians(), pitch.clamp(-85.0, 85.0).to_radians());
        Some(Self {
            feet: numbers(field(player, "Pos")?)?.into(),
            gaze: DVec3::new(-yaw.sin() * pitch.cos(), -pitch.sin(), yaw.cos() * pitch.cos()),
            dimension: dimension(field(player, "Dimension")),
        })
    }
}
