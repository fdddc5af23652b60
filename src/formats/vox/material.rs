//! MagicaVoxel's materials in voxcast's terms.

use super::dict::Dict;
use crate::blocks::{Material, Visibility};
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, quoted};

/// What the editor's sliders start at.
const DEFAULT_ROUGHNESS: f64 = 0.1;
const DEFAULT_IOR: f64 = 1.3;
const DEFAULT_DENSITY: f64 = 0.05;

/// Absorption for each unit of `_d`. It is a power of two, so that a material survives writing and reading exactly.
const ABSORPTION_PER_DENSITY: f64 = 2.0;
/// The same for a cloud's scattering.
const SCATTERING_PER_DENSITY: f64 = 4.0;

/// The emission at `_emit` = 1, for a setting of the power slider, `_flux`.
fn full_emission(flux: f64) -> f64 {
    2.0 * 4f64.powf(flux)
}

/// A material that still lacks its colour.
#[derive(Clone)]
pub(super) struct Finish {
    material: Material,
    /// The first part of the record that could not be honoured.
    pub fault: Option<String>,
}

impl Default for Finish {
    fn default() -> Self {
        Self { material: Material::matte([0; 3]), fault: None }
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
    is_cloud: bool,
}

impl Sliders {
    fn to_material(&self) -> Material {
        if self.is_cloud {
            return Material::cloud([0; 3], (self.density * SCATTERING_PER_DENSITY) as f32);
        }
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

/// The numbers of a `MATL` record, which are read only as its type asks for them.
struct Numbers<'a> {
    attributes: &'a Dict<'a>,
    fault: Option<String>,
}

impl Numbers<'_> {
    /// The value of the first of `keys` that is there.
    fn get(&mut self, keys: &[&str]) -> Option<f64> {
        let key = keys.iter().find(|key| self.attributes.get(key).is_some())?;
        let value = self.attributes.numbers(key).ok().flatten().map(|[value]: [f64; 1]| value);
        let value = value.filter(|value| value.is_finite());
        if value.is_none() {
            self.fault.get_or_insert(format!("{key} is an unreadable number"));
        }
        value
    }

    fn or_zero(&mut self, keys: &[&str]) -> f64 {
        self.get(keys).unwrap_or(0.0)
    }

    fn glossy(&mut self) -> Sliders {
        Sliders { roughness: self.get(&["_rough"]).or(Some(DEFAULT_ROUGHNESS)), ..Sliders::default() }
    }

    fn glass(&mut self, transparency: &[&str]) -> Sliders {
        Sliders {
            transparency: self.or_zero(transparency),
            ior: self.get(&["_ri"]).or_else(|| Some(1.0 + self.get(&["_ior"])?)).unwrap_or(DEFAULT_IOR),
            density: self.get(&["_d"]).unwrap_or(DEFAULT_DENSITY),
            ..self.glossy()
        }
    }
}

impl Finish {
    fn new(sliders: &Sliders, fault: Option<String>) -> Self {
        let material = sliders.to_material();
        let capped = || material.first_out_of_range().map(|(name, value)| format!("{name} {value} is out of range"));
        Self { material, fault: fault.or_else(capped) }
    }

    pub fn on(&self, color: [u8; 3]) -> Material {
        Material { color, ..self.material }
    }

    pub fn is_translucent(&self) -> bool {
        self.material.visibility == Visibility::Translucent
    }

    /// Reads `MATL`. Every entry keeps the values of sliders that its type hides, so the type decides what counts.
    ///
    /// Older files give the strength of whichever type it is as one `_weight`.
    pub fn from_attributes(attributes: &Dict) -> Self {
        let mut numbers = Numbers { attributes, fault: None };
        let sliders = match attributes.get("_type").unwrap_or(b"_diffuse") {
            b"_diffuse" => Sliders::default(),
            b"_plastic" => numbers.glossy(),
            b"_metal" if numbers.or_zero(&["_plastic"]) >= 1.0 => numbers.glossy(),
            b"_metal" => Sliders { metal: numbers.or_zero(&["_metal", "_weight"]), ..numbers.glossy() },
            b"_emit" => {
                let emit = numbers.or_zero(&["_emit", "_weight"]);
                Sliders { emit, flux: numbers.or_zero(&["_flux"]), ..Sliders::default() }
            }
            b"_glass" => numbers.glass(&["_trans", "_alpha", "_weight"]),
            b"_blend" => Sliders {
                metal: numbers.or_zero(&["_metal"]),
                emit: numbers.or_zero(&["_emit"]),
                flux: numbers.or_zero(&["_flux"]),
                ..numbers.glass(&["_trans", "_alpha"])
            },
            b"_media" => {
                let density = numbers.get(&["_d"]).unwrap_or(DEFAULT_DENSITY);
                Sliders { density, is_cloud: true, ..Sliders::default() }
            }
            other => return Self { fault: Some(format!("the type {} is unknown", quoted(other))), ..Self::default() },
        };
        Self::new(&sliders, numbers.fault)
    }

    /// Reads `MATT`, after its index: a type, a weight, and one number for each property whose bit is set.
    pub fn from_old_record(mut content: Cursor) -> Result<Self> {
        let (kind, weight, present) = (content.i32()?, f64::from(content.f32()?), content.i32()?);
        let is_cut_short = content.rest().len() < 4 * (present & 0x3f).count_ones() as usize;
        let [plastic, roughness, _specular, ior, _attenuation, power] =
            [0, 1, 2, 3, 4, 5].map(|bit| (present >> bit & 1 == 1).then(|| content.f32().ok().map(f64::from))?);
        let roughness = roughness.or(Some(DEFAULT_ROUGHNESS));
        let sliders = match kind {
            0 => return Ok(Self::default()),
            1 if plastic >= Some(1.0) => Sliders { roughness, ..Sliders::default() },
            1 => Sliders { metal: weight, roughness, ..Sliders::default() },
            2 => {
                let ior = ior.map_or(DEFAULT_IOR, |excess| 1.0 + excess);
                Sliders { transparency: weight, roughness, ior, density: DEFAULT_DENSITY, ..Sliders::default() }
            }
            // The power slider's four steps are stored as a share of its range.
            3 => Sliders { emit: weight, flux: (4.0 * power.unwrap_or(0.0)).min(4.0), ..Sliders::default() },
            _ => return Ok(Self { fault: Some(format!("the type {kind} is unknown")), ..Self::default() }),
        };
        Ok(Self::new(&sliders, is_cut_short.then(|| "its record is cut short".into())))
    }
}

/// The attributes of a `MATL` record that have a bearing on its material.
pub(super) const KEYS: [&str; 13] = [
    "_type", "_weight", "_plastic", "_rough", "_metal", "_emit", "_flux", "_trans", "_alpha", "_ri", "_ior", "_d",
    "_media",
];

/// The attributes of a `MATL` record that reads back as `material`.
pub(super) fn to_attributes(material: &Material) -> Vec<(&'static str, String)> {
    if material.is_cloud() {
        let density = f64::from(material.scattering) / SCATTERING_PER_DENSITY;
        return vec![("_type", "_media".into()), ("_media", "1".into()), ("_d", density.to_string())];
    }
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
