//! The lie of the land: climate picks a blend of biomes, and each biome shapes the ground.

use std::cell::OnceCell;

use glam::DVec2;

use super::Terrain;
use super::noise::{Noise, Sloped, lerp, ramp, wave};

pub(super) const SEA: f32 = Terrain::SEA_LEVEL as f32;

/// Summits are pressed down to stay below this, which leaves room for crags under the world's ceiling.
const HIGHEST: f32 = 490.0;

/// The fields of noise that vary along the ground only.
#[derive(Clone, Copy)]
enum Field {
    Continent,
    Warmth,
    Moisture,
    Range,
    Gullies,
    Hills,
    Bumps,
    Dunes,
    Rivers,
    Woods,
    Caves,
}

/// What the noise says about one point of the map. All of it is smooth enough to interpolate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Land {
    /// The ground's height, before terraces and crags.
    pub height: f32,
    /// Zero is temperate, and snow lies at sea level below about −0.45.
    pub warmth: f32,
    /// From 0, green, to 1, desert.
    pub aridity: f32,
    /// From 0 to 1, how far the ground is cut into terraces.
    pub mesa: f32,
    /// From 0, open country, to 1, forest.
    pub woods: f32,
    /// Small-scale noise that frays the borders between kinds of ground.
    pub patches: f32,
    /// From 0, no caves, to 1, caves at their widest.
    pub caves: f32,
}

/// The fields that change the most slowly.
#[derive(Clone, Copy)]
pub(super) struct Climate {
    continent: f32,
    warmth: f32,
    moisture: f32,
}

impl Climate {
    pub fn at(noise: Noise, at: DVec2) -> Self {
        let field = |field: Field| noise.fork(field as u64);
        Self {
            continent: field(Field::Continent).fractal(at, 3000.0, 5) + 0.2,
            warmth: field(Field::Warmth).fractal(at, 3400.0, 3),
            moisture: field(Field::Moisture).fractal(at, 1500.0, 2),
        }
    }

    pub fn blend(&self, other: &Self, share: f32) -> Self {
        let field = |of: fn(&Self) -> f32| lerp(of(self), of(other), share);
        Self { continent: field(|it| it.continent), warmth: field(|it| it.warmth), moisture: field(|it| it.moisture) }
    }
}

impl Land {
    pub fn at(noise: Noise, at: DVec2, share_noise: bool) -> Self {
        Self::in_climate(noise, at, Climate::at(noise, at), share_noise)
    }

    pub fn in_climate(noise: Noise, at: DVec2, climate: Climate, share_noise: bool) -> Self {
        let (field, Climate { continent, warmth, moisture }) = (|field: Field| noise.fork(field as u64), climate);
        let range = field(Field::Range).sloped(at, 1500.0, 3, 0.42);

        let land = ramp(-0.14, 0.1, continent);
        let aridity = ramp(0.24, 0.4, warmth - 0.3 * moisture);
        let upland = ramp(-0.15, 0.15, range.value);
        let alpine = ramp(-0.3, 0.25, continent) * ramp(0.5, 0.1, warmth - 0.3 * moisture);
        let lush = ramp(-0.2, 0.25, moisture);
        let lowland = [
            (Biome::Ocean, 1.0 - land),
            (Biome::Meadow, land * (1.0 - aridity) * (1.0 - lush)),
            (Biome::Hills, land * (1.0 - aridity) * lush),
            (Biome::Dunes, land * aridity * (1.0 - upland)),
            (Biome::Mesa, land * aridity * upland),
        ];
        // Mountains stand on whatever is there, so they rise from the sea as well.
        let biomes = lowland.into_iter().chain([(Biome::Mountains, if range.value > FOOT { alpine } else { 0.0 })]);
        let new_relief = || Relief::new(noise, at, continent, range);
        let shared = new_relief();
        let shape = |biome: Biome| if share_noise { biome.height(&shared) } else { biome.height(&new_relief()) };
        let blended: f32 =
            biomes.filter(|&(_, weight)| weight > 0.0).map(|(biome, weight)| weight * shape(biome)).sum();

        let river = field(Field::Rivers).sloped(at, 1700.0, 4, 0.45).value.abs();
        let rise = carve_river(blended, river + 0.3 * ramp(0.0, 0.7, range.value) * alpine, shared.bumps());
        Self {
            height: SEA + soft_ceiling(rise, HIGHEST - SEA).max(6.0 - SEA),
            warmth,
            aridity,
            mesa: land * aridity * upland,
            woods: ramp(-0.15, 0.4, field(Field::Woods).fractal(at, 260.0, 2) + 0.7 * moisture),
            patches: shared.bumps(),
            caves: ramp(0.15, 0.35, field(Field::Caves).fractal(at, 420.0, 1)),
        }
    }

    pub fn blend(&self, other: &Self, share: f32) -> Self {
        let field = |of: fn(&Self) -> f32| lerp(of(self), of(other), share);
        Self {
            height: field(|land| land.height),
            warmth: field(|land| land.warmth),
            aridity: field(|land| land.aridity),
            mesa: field(|land| land.mesa),
            woods: field(|land| land.woods),
            patches: field(|land| land.patches),
            caves: field(|land| land.caves),
        }
    }

    /// The height with terraces cut in. That comes after interpolation, which would blunt their cliffs.
    pub fn terraced_height(&self) -> f32 {
        const STEP: f32 = 26.0;
        if self.mesa <= 0.0 || self.height <= SEA + 4.0 {
            return self.height;
        }
        let steps = (self.height - SEA - 4.0) / STEP;
        let part = steps - steps as i32 as f32;
        let stepped = 0.25 * part + 0.75 * ramp(0.55, 0.8, part);
        self.height + (stepped - part) * STEP * ramp(0.0, 0.5, self.mesa)
    }
}

/// Lowers a height above the sea into a valley, with water along the line where `distance` is zero.
fn carve_river(rise: f32, distance: f32, bumps: f32) -> f32 {
    let bed = lerp(-6.0, 3.0, ramp(0.0, 0.028, distance)) + bumps;
    lerp(bed.min(rise), rise, ramp(0.012, 0.13 + rise.max(0.0) / 1500.0, distance))
}

/// Leaves the lower two thirds alone, and bends the rest to approach `ceiling`.
fn soft_ceiling(value: f32, ceiling: f32) -> f32 {
    let (knee, room) = (ceiling * (2.0 / 3.0), ceiling / 3.0);
    let excess = (value - knee) / room;
    if excess <= 0.0 { value } else { knee + room * excess / (1.0 + excess * excess).sqrt() }
}

/// The value of the range field at which mountains begin.
const FOOT: f32 = -0.16;

#[derive(Clone, Copy)]
enum Biome {
    Ocean,
    Meadow,
    Hills,
    Dunes,
    Mesa,
    Mountains,
}

impl Biome {
    /// The height above the sea.
    fn height(self, relief: &Relief) -> f32 {
        let inland = relief.continent.min(0.6);
        match self {
            Self::Ocean => -8.0 + 55.0 * inland + 22.0 * relief.hills() + 1.5 * relief.bumps(),
            Self::Meadow => 9.0 + 22.0 * inland + 13.0 * relief.hills() + 0.7 * relief.bumps(),
            Self::Hills => 22.0 + 36.0 * inland + 38.0 * relief.hills() + 1.2 * relief.bumps(),
            Self::Dunes => 9.0 + 18.0 * inland + 8.0 * relief.hills() + relief.dunes(),
            Self::Mesa => {
                let plateau = ramp(-0.25, 0.6, relief.hills() + 0.7 * relief.range.value - 0.15);
                8.0 + 112.0 * plateau + 3.0 * relief.bumps()
            }
            Self::Mountains => {
                let bulk = ramp(FOOT, 0.4, relief.range.value);
                relief.massif() + bulk * (14.0 * relief.hills() + 1.5 * relief.bumps())
            }
        }
    }
}

/// The noise that biomes build from, at one point. Each field is sampled when first asked for.
struct Relief {
    noise: Noise,
    at: DVec2,
    continent: f32,
    range: Sloped,
    hills: OnceCell<f32>,
    bumps: OnceCell<f32>,
}

impl Relief {
    fn new(noise: Noise, at: DVec2, continent: f32, range: Sloped) -> Self {
        Self { noise, at, continent, range, hills: OnceCell::new(), bumps: OnceCell::new() }
    }

    fn hills(&self) -> f32 {
        *self.hills.get_or_init(|| self.noise.fork(Field::Hills as u64).sloped(self.at, 330.0, 4, 0.45).value)
    }

    fn bumps(&self) -> f32 {
        *self.bumps.get_or_init(|| self.noise.fork(Field::Bumps as u64).fractal(self.at, 26.0, 2))
    }

    /// Sharp crests that wander across one prevailing wind.
    fn dunes(&self) -> f32 {
        let drift = self.noise.fork(Field::Dunes as u64).fractal(self.at, 150.0, 2);
        let (_, along_wind) = super::noise::split((self.at.x * 0.8 + self.at.y * 0.6) / 128.0);
        (1.0 - wave(along_wind + 0.55 * drift).abs()) * (7.0 + 5.0 * drift)
    }

    /// A mountain's body, worn by gullies that run downhill and branch off one another's sides.
    fn massif(&self) -> f32 {
        let excess = self.range.value - FOOT;
        let body = 520.0 * excess * excess / (excess + 0.3);
        let (mut downhill, mut worn) = (self.range.gradient, 0.0);
        let (mut wavelength, mut depth) = (250.0, 52.0);
        for octave in 0..4 {
            let across = downhill.perp() * (1.0 / (0.25 + downhill.length_squared()).sqrt());
            let noise = self.noise.fork(Field::Gullies as u64).fork(octave);
            let gullies = noise.gullies(self.at / wavelength, across);
            worn += depth * gullies.value;
            downhill += gullies.gradient * 1.5;
            wavelength *= 0.47;
            depth *= 0.44;
        }
        body + worn * ramp(0.0, 0.55, excess)
    }
}
