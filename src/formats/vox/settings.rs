//! MagicaVoxel's render settings. Their units are not published, so each is scaled to make its default look alike.

use std::ops::RangeInclusive;

use glam::{DQuat, DVec3, EulerRot};

use super::dict::Dict;
use crate::formats::cursor::Cursor;
use crate::world::SavedLook;

const KINDS: [&str; 9] = ["_inf", "_env", "_uni", "_ibl", "_lens", "_film", "_bloom", "_bg", "_setting"];
const USUAL_SUN: f32 = 0.7;
/// Every file has this, whether or not its picture was focused.
const UNTOUCHED_APERTURE: f32 = 0.25;
const APERTURE_PER_DISTANCE: f64 = 0.05;

/// The last `rOBJ` record of each kind.
#[derive(Default)]
pub(super) struct Settings<'a>([Option<Dict<'a>>; KINDS.len()]);

impl<'a> Settings<'a> {
    /// A setting that cannot be read is only kept.
    pub fn read(&mut self, mut content: Cursor<'a>) {
        if let Ok(record) = Dict::read(&mut content)
            && let Some(index) = KINDS.iter().position(|kind| record.get("_type") == Some(kind.as_bytes()))
        {
            self.0[index] = Some(record);
        }
    }

    fn record(&self, kind: &str) -> Option<&Dict<'a>> {
        self.0[KINDS.iter().position(|&known| known == kind)?].as_ref()
    }

    fn numbers<T: std::str::FromStr, const N: usize>(&self, kind: &str, key: &str) -> Option<[T; N]> {
        self.record(kind)?.numbers(key).ok()?
    }

    fn number(&self, kind: &str, key: &str, range: RangeInclusive<f32>) -> Option<f32> {
        self.numbers(kind, key).map(|[number]| number).filter(|number| range.contains(number))
    }

    pub fn to_look(&self) -> SavedLook {
        let angles = self.numbers::<f64, 2>("_inf", "_angle").filter(|angles| angles.iter().all(|it| it.is_finite()));
        let toward = |[height, bearing]: [f64; 2]| DQuat::from_euler(EulerRot::YXZ, bearing, -height, 0.0) * DVec3::Z;
        // The sky is even, a picture, or an atmosphere.
        let [sky_kind] = self.numbers("_env", "_mode").unwrap_or([0u8]);
        let picture = self.record("_ibl").and_then(|record| record.get("_path")).filter(|_| sky_kind == 1);
        let aperture = self.number("_lens", "_aperture", 0.0..=10.0).filter(|&it| it > UNTOUCHED_APERTURE);
        let blooms = self.number("_bloom", "_scale", f32::MIN_POSITIVE..=f32::MAX).is_some();
        SavedLook {
            sun_direction: angles.map(|angles| toward(angles.map(f64::to_radians))),
            sun_color: self.numbers("_inf", "_k"),
            sun_strength: self.number("_inf", "_i", 0.0..=100.0).map(|strength| strength / USUAL_SUN),
            sun_radius_degrees: self.number("_inf", "_area", 0.0..=1.0).map(|area| 45.0 * area),
            even_sky: self.numbers("_uni", "_k").zip(self.number("_uni", "_i", 0.0..=100.0)).filter(|_| sky_kind == 0),
            sky_picture: picture.map(|name| String::from_utf8_lossy(name).into_owned()),
            background: self
                .numbers("_bg", "_color")
                .filter(|_| self.record("_setting").is_some_and(|it| it.flag("_bg_c"))),
            exposure: self.number("_film", "_expo", 1e-6..=1e6).map(f32::log2),
            aperture: aperture.map(|aperture| f64::from(aperture) * APERTURE_PER_DISTANCE),
            bloom: self.number("_bloom", "_mix", 0.0..=1.0).filter(|_| blooms),
        }
    }
}
