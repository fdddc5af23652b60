//! The `voxcast render` command that reproduces the view.

use std::fmt::Display;
use std::path::Path;

use voxcast::glam::DVec3;
use voxcast::render::Projection;
use voxcast::stream::Status;
use voxcast::{CellBox, Mode};

use super::App;
use super::look::Look;
use crate::light::{Light, Mood};
use crate::paths::{absolute, outside_worlds, unused_path};

/// A nearer target would lose the direction's precision to rounding.
const MIN_TARGET_DISTANCE: f64 = 10.0;

struct Words(Vec<String>);

impl Words {
    fn flag(&mut self, name: &str) {
        self.0.push(format!("--{name}"));
    }

    fn option(&mut self, name: &str, value: impl Display) {
        self.flag(name);
        self.0.push(value.to_string());
    }

    fn color(&mut self, name: &str, color: Option<[u8; 3]>) {
        if let Some([red, green, blue]) = color {
            self.option(name, format_args!("{red:02x}{green:02x}{blue:02x}"));
        }
    }

    fn unless_default<T: Display + PartialEq>(&mut self, name: &str, value: T, default: T) {
        if value != default {
            self.option(name, value);
        }
    }
}

impl App {
    /// One line for a shell. It names files by their whole paths, so it runs in any folder.
    pub fn render_command(&self) -> String {
        let (document, frame, size) = (&self.session.document, self.frame(), self.viewport.pixels);
        let mut words = Words(vec!["voxcast".into(), "render".into()]);
        words.0.extend(document.path.as_deref().map(path_word));
        self.session.sources.catalogs.iter().for_each(|path| words.option("catalog", path_word(path)));
        self.session.sources.packs.iter().for_each(|path| words.option("pack", path_word(path)));
        words.0.extend(self.session.opened_with.words());
        words.unless_default("frame", document.playback.as_ref().map_or(0, |playback| playback.frame), 0);
        if let Some(world) = document.minecraft_world().filter(|world| world.dimension() != "overworld") {
            words.option("dimension", word(world.dimension().as_ref()));
        }
        if let Some(cells) = document.clip.as_ref().map(|clip| clip.cells()).filter(|&cells| cells != CellBox::ALL) {
            words.option("clip", [cells.min(), cells.max()].map(|cell| point(cell.as_dvec3())).join(","));
        }
        words.option("size", format_args!("{}x{}", size.x, size.y));

        let camera = frame.camera;
        words.option("eye", point(camera.eye));
        let distance = camera.eye.distance(self.rig.pivot()).max(MIN_TARGET_DISTANCE);
        words.option("target", point(camera.eye + camera.forward() * distance));
        match camera.projection {
            Projection::Orthographic { height } => words.option("ortho", number(height)),
            _ => words.option("fov", number(self.rig.fov_degrees)),
        }
        if let Some(lens) = frame.lens.filter(|_| matches!(self.look.resting_mode(), Mode::Lit | Mode::Path)) {
            words.option("aperture", number(lens.aperture));
            words.option("focus", number(lens.focus));
        }
        describe_look(&mut words, &self.look, document.endless.is_some() || self.distances.horizon.is_some());

        if let Some(endless) = &document.endless {
            let Status { view_distance, horizon, .. } = endless.driver.status();
            words.option("view-distance", view_distance);
            words.option(if horizon > view_distance { "horizon" } else { "fog-end" }, horizon);
        } else if let Some(horizon) = self.distances.horizon {
            self.distances.view_distance.into_iter().for_each(|cells| words.option("view-distance", cells));
            words.option("horizon", horizon);
        }
        match frame.lighting.ground {
            Some(height) if document.shown().bounds().is_some_and(|(low, _)| low.y == height) => words.flag("ground"),
            Some(height) => words.option("ground-height", number(height)),
            None => words.flag("no-ground"),
        }
        // `render` would fill in what stands in braces.
        let stem = format!("{}-render", self.session.stem().replace(['{', '}'], "_"));
        words.option("output", path_word(&unused_path(&outside_worlds("."), &stem, "png")));
        words.0.join(" ")
    }
}

fn describe_look(words: &mut Words, look: &Look, has_default_fog: bool) {
    let default = Look::default();
    let name = |value: &dyn std::fmt::Debug| format!("{value:?}").to_lowercase();
    match look.light.mood {
        Mood::Day => {}
        Mood::Hour(hour) => words.option("time", hour),
        Mood::Studio => words.flag("studio"),
    }
    if look.resting_mode() != default.mode || look.light.mood == Mood::Studio {
        words.option("mode", name(&look.resting_mode()));
    }
    words.unless_default("traversal", name(&look.traversal), name(&default.traversal));
    if look.resting_mode() == Mode::Path {
        words.unless_default("samples", look.path_samples, default.path_samples);
        words.unless_default("bounces", look.bounces, default.bounces);
        if look.denoises {
            words.flag("denoise");
        }
    }
    let (light, default) = (&look.light, Light::of(look.light.mood));
    words.option("sun", point(light.sun));
    words.unless_default("sun-strength", light.sun_strength, default.sun_strength);
    words.unless_default("sun-radius", light.sun_radius, default.sun_radius);
    words.unless_default("sky-strength", light.sky_strength, default.sky_strength);
    words.color("sun-color", light.sun_color);
    match &light.sky_picture {
        Some(picture) => {
            words.option("sky", path_word(&picture.path));
            words.unless_default("sky-turn", light.sky_turn, default.sky_turn);
        }
        None => words.color("sky-color", light.sky_color),
    }
    words.unless_default("bloom", light.bloom, default.bloom);
    words.unless_default("exposure", light.exposure, default.exposure);
    if light.fog_density != 0.0 || has_default_fog {
        words.option("fog", light.fog_density);
    }
    words.unless_default("haze", light.haze, default.haze);
    if !light.tone_mapping {
        words.flag("no-tone-mapping");
    }
    words.color("background", light.background);
}

fn number(value: f64) -> f64 {
    // Adding zero turns −0 into 0.
    (value * 1e6).round() / 1e6 + 0.0
}

fn point(point: DVec3) -> String {
    point.to_array().map(|value| number(value).to_string()).join(",")
}

fn path_word(path: &Path) -> String {
    word(&absolute(path))
}

/// Quoted for a shell, if need be.
fn word(path: &Path) -> String {
    let is_plain = |text: &&str| text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+".contains(c));
    if let Some(text) = path.to_str().filter(is_plain) {
        return text.to_owned();
    }
    if cfg!(windows) {
        return format!("\"{}\"", path.display());
    }
    let quote = |chunk: std::str::Utf8Chunk| {
        let bytes = chunk.invalid().iter().map(|byte| format!("\"$(printf '\\{byte:o}')\""));
        format!("'{}'{}", chunk.valid().replace('\'', r"'\''"), bytes.collect::<String>())
    };
    path.as_os_str().as_encoded_bytes().utf8_chunks().map(quote).collect()
}
