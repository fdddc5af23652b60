//! MagicaVoxel's materials in voxcast's terms.

use super::dict::Dict;
use crate::blocks::{Material, Visibility};
use crate::formats::cursor::Cursor;
use crate::formats::error::Result;

/// What the editor's sliders start at.
const DEFAULT_ROUGHNESS: f64 = 0.1;
const DEFAULT_IOR: f64 = 1.3;
const DEFAULT_DENSITY: f64 = 0.05;

/// Absorption for each unit of `_d`. It is a power of two, so that a material survives writing and reading exactly.
const ABSORPTION_PER_DENSITY: f64 = 2.0;
/// A cloud scatters all through its volume. Here its surface stops as much light as this many voxels of it would.
const CLOUD_DEPTH: f64 = 8.0;

/// The emission at `_emit` = 1, for a setting of the power slider, `_flux`.
fn full_emission(flux: f64) -> f64 {
    2.0 * 4f64.powf(flux)
}

/// A material that still lacks its colour.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    material: Material,
    /// Part of the record made no sense.
    pub misread: bool,
}

impl Default for Finish {
    fn default() -> Self {
        Self { material: Material::matte([0; 3]), misread: false }
    }
}

/// The sliders of one material. Those that its type does not show are zero.
#[derive(Default)]
struct Sliders {
    roughness: Option<f64>,
    metal: f64,
    emit: f64,
    flux: f64,
    transparency: f64,
    ior: f64,
    density: f64,
}

impl Sliders {
    fn to_material(&self) -> Material {
        let solid = Material {
            roughness: self.roughness.unwrap_or(1.0) as f32,
            metal: self.metal as f32,
            emission: (self.emit * full_emission(self.flux)) as f32,
            ..Material::matte([0; 3])
        };
        if self.transparency <= 0.0 {
            return solid;
        }
        Material {
            visibility: Visibility::Translucent,
            opacity: (1.0 - self.transparency) as f32,
            absorption: (self.density * ABSORPTION_PER_DENSITY) as f32,
            ior: self.ior as f32,
            ..solid
        }
    }
}

impl Finish {
    pub fn on(&self, color: [u8; 3]) -> Material {
        Material { color, ..self.material }
    }

    /// Reads `MATL`. Every entry keeps the values of sliders that its type hides, so the type decides what counts.
    pub fn from_attributes(attributes: &Dict) -> Self {
        let mut misread = false;
        let mut first_of = |keys: &[&str]| {
            let value = keys.iter().find_map(|key| attributes.numbers::<f64, 1>(key).transpose())?;
            let value = value.ok().map(|[value]| value).filter(|value| value.is_finite());
            misread |= value.is_none();
            value
        };
        let density = first_of(&["_d"]).unwrap_or(DEFAULT_DENSITY);
        let all = Sliders {
            roughness: first_of(&["_rough"]).or(Some(DEFAULT_ROUGHNESS)),
            metal: first_of(&["_metal"]).unwrap_or(0.0),
            emit: first_of(&["_emit"]).unwrap_or(0.0),
            flux: first_of(&["_flux"]).unwrap_or(0.0),
            transparency: first_of(&["_trans", "_alpha"]).unwrap_or(0.0),
            ior: first_of(&["_ri"]).or(first_of(&["_ior"]).map(|excess| 1.0 + excess)).unwrap_or(DEFAULT_IOR),
            density,
        };
        // Older files give the strength of whichever type it is as one weight.
        let mut strength = |keys: &[&str]| first_of(keys).or_else(|| first_of(&["_weight"])).unwrap_or(0.0);
        let sliders = match attributes.get("_type").unwrap_or(b"_diffuse") {
            b"_metal" => Sliders { metal: strength(&["_metal"]), roughness: all.roughness, ..Sliders::default() },
            b"_emit" => Sliders { emit: strength(&["_emit"]), flux: all.flux, ..Sliders::default() },
            b"_glass" => Sliders { transparency: strength(&["_trans", "_alpha"]), metal: 0.0, emit: 0.0, ..all },
            b"_blend" => all,
            b"_media" => {
                Sliders { transparency: (-density * CLOUD_DEPTH).exp(), ior: 1.0, density, ..Sliders::default() }
            }
            other => {
                misread |= other != b"_diffuse";
                Sliders::default()
            }
        };
        Self { material: sliders.to_material(), misread }
    }

    /// Reads `MATT`, after its index: a type, a weight, and one number for each property whose bit is set.
    pub fn from_old_record(mut content: Cursor) -> Result<Self> {
        let (kind, weight, present) = (content.i32()?, f64::from(content.f32()?), content.i32()?);
        let [_plastic, roughness, _specular, ior, _attenuation, power] =
            [0, 1, 2, 3, 4, 5].map(|bit| (present >> bit & 1 == 1).then(|| content.f32().ok().map(f64::from))?);
        let roughness = roughness.or(Some(DEFAULT_ROUGHNESS));
        let sliders = match kind {
            1 => Sliders { metal: weight, roughness, ..Sliders::default() },
            2 => {
                let ior = ior.map_or(DEFAULT_IOR, |excess| 1.0 + excess);
                Sliders { transparency: weight, roughness, ior, density: DEFAULT_DENSITY, ..Sliders::default() }
            }
            // The power slider's four steps are stored as a share of its range.
            3 => Sliders { emit: weight, flux: (4.0 * power.unwrap_or(0.0)).min(4.0), ..Sliders::default() },
            _ => Sliders::default(),
        };
        Ok(Self { material: sliders.to_material(), misread: !(0..=3).contains(&kind) })
    }
}

/// The attributes of a `MATL` record that reads back as `material`.
pub(super) fn to_attributes(material: &Material) -> Vec<(&'static str, String)> {
    let (glows, translucent) = (material.emission > 0.0, material.visibility == Visibility::Translucent);
    let matte = material.metal == 0.0 && material.roughness == 1.0;
    let kind = match (translucent, glows) {
        (false, false) if matte => return vec![("_type", "_diffuse".into())],
        (false, false) => "_metal",
        (false, true) if matte => "_emit",
        (true, false) if material.metal == 0.0 => "_glass",
        _ => "_blend",
    };
    let mut numbers = vec![("_rough", f64::from(material.roughness)), ("_metal", material.metal.into())];
    if glows {
        let emission = f64::from(material.emission);
        let flux = (0..4).map(f64::from).find(|&flux| emission <= full_emission(flux)).unwrap_or(4.0);
        numbers.extend([("_emit", emission / full_emission(flux)), ("_flux", flux)]);
    }
    if translucent {
        // With no transparency at all, it would read back as opaque.
        let transparency = (1.0 - f64::from(material.opacity)).max(1e-9);
        let (ior, density) = (f64::from(material.ior), f64::from(material.absorption) / ABSORPTION_PER_DENSITY);
        numbers.extend([("_trans", transparency), ("_alpha", transparency), ("_ri", ior), ("_ior", ior - 1.0)]);
        numbers.push(("_d", density));
    }
    [("_type", kind.into())].into_iter().chain(numbers.iter().map(|(key, value)| (*key, value.to_string()))).collect()
}
