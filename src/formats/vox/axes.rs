//! Between the file's axes, which have Z up, and the scene's.

use glam::{I64Vec3, IVec3};

use super::dict::Dict;
use crate::blocks::{Face, Turn};
use crate::formats::error::{Result, damaged};
use crate::world::Pose;

/// From the file's axes to the scene's: (x, z, −y).
pub(super) const Y_UP: Pose = Pose { turn: Turn::of_images([Face::PosX, Face::NegZ, Face::PosY]), ..Pose::IDENTITY };
pub(super) const Z_UP: Pose = Pose { turn: Turn::of_images([Face::PosX, Face::PosZ, Face::NegY]), ..Pose::IDENTITY };

/// Decodes `_r`: two bits each for the axes that x and y come from, then one bit for each sign.
fn turn_of(byte: u8) -> Result<Turn> {
    let (x, y) = (byte & 3, byte >> 2 & 3);
    if x == y || x == 3 || y == 3 {
        return Err(damaged(format_args!("{byte} is not a rotation")));
    }
    let sources = [x, y, 3 - x - y];
    let source_of = |axis: usize| Face::on_axis(sources[axis].into(), byte >> (4 + axis) & 1 == 0);
    Ok(Turn::of_images([0, 1, 2].map(source_of)).inverse())
}

/// The pose of a keyframe, in the scene's axes.
pub(super) fn read_pose(key: &Dict) -> Result<Pose> {
    let turn = key.numbers("_r")?.map_or(Ok(Turn::NONE), |[byte]| turn_of(byte))?;
    let translation = IVec3::from(key.numbers("_t")?.unwrap_or_default()).as_i64vec3();
    Ok(Y_UP * Pose { turn, translation } * Z_UP)
}

/// The `_r` and the `_t` of a pose in the scene's axes.
pub(super) fn write_pose(pose: Pose) -> (u8, I64Vec3) {
    let Pose { turn, translation } = Z_UP * pose * Y_UP;
    let [x, y, z] = [0, 1, 2].map(|axis| turn.inverse().face(Face::on_axis(axis, true)));
    let signs = [x, y, z].into_iter().zip(4..).map(|(source, bit)| u8::from(!source.is_positive()) << bit);
    (signs.fold((x.axis() | y.axis() << 2) as u8, |byte, sign| byte | sign), translation)
}
