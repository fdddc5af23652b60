//! Voxelising a million triangles, and writing voxels as a mesh: `cargo bench --bench meshes`.
//!
//! With `-- --scene FILE.vxc` it measures nothing, and saves those voxels as a scene for the GPU's benchmarks.

#[allow(dead_code)]
#[path = "../tests/formats/build/mod.rs"]
mod build;
mod loading;

use std::error::Error;
use std::f32::consts::TAU;
use std::fs;

use build::mesh::Mesh;
use voxcast::formats::{self, LoadOptions, MeshOptions};
use voxcast::glam::Vec3;

const RESOLUTION: u32 = 2048;

/// A closed, ribbed tube of a million triangles round a torus knot, with vertex colours. It hides much of itself.
fn knot() -> Mesh {
    let spine = |turn: f32| {
        let ((sin, cos), (rise, reach)) = ((3.0 * turn).sin_cos(), (5.0 * turn).sin_cos());
        Vec3::new(cos, 0.0, sin) * (2.0 + reach) + Vec3::Y * 1.2 * rise
    };
    let tube = Mesh::sheet([125, 4000], |uv| {
        let [round, along] = (uv.fract() * TAU).to_array();
        let ahead = (spine(along + 1e-3) - spine(along - 1e-3)).normalize();
        let side = ahead.cross(Vec3::Y).normalize();
        let radius = 0.27 + 0.015 * (5.0 * round + 150.0 * along).sin();
        spine(along) + (side * round.cos() + ahead.cross(side) * round.sin()) * radius
    });
    tube.painted(|point| (point.map(f32::sin) * 90.0 + 140.0).to_array().map(|channel| channel as u8))
}

fn options(resolution: u32, solid: bool) -> LoadOptions {
    LoadOptions::new().mesh(MeshOptions::new().resolution(resolution).solid(solid))
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = loading::arguments();
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => {}
        ["--scene", path] => {
            let scene = formats::read(&knot().gltf().glb(), &options(RESOLUTION, false))?.scene;
            return Ok(formats::save(path, &scene).map(drop)?);
        }
        [loading::CHILD, path, resolution, fill] => {
            return loading::measure(|| Ok(formats::load(path, &options(resolution.parse()?, fill == "solid"))?));
        }
        [loading::CHILD, path, extension] => {
            let convert =
                || formats::save(format!("{path}.{extension}"), &formats::load(path, &LoadOptions::new())?.scene);
            return loading::measure(|| Ok(convert()?));
        }
        _ => return Err("the only option is --scene FILE.vxc".into()),
    }

    let (folder, knot, cells) = (tempfile::tempdir()?, knot(), RESOLUTION.to_string());
    let path = folder.path().join("knot");
    loading::print_heading();
    for (name, bytes) in [
        ("stl", knot.stl()),
        ("obj", knot.obj()),
        ("ply", knot.ply("binary_little_endian")),
        ("glb", knot.gltf().glb()),
    ] {
        fs::write(&path, bytes)?;
        loading::report(&format!("{name}, {cells} cells"), &path, &[&cells, "hollow"])?;
    }
    loading::report(&format!("glb, {cells} cells, solid"), &path, &[&cells, "solid"])?;
    loading::report("glb, 512 cells", &path, &["512", "hollow"])?;

    let scene = formats::load(&path, &options(512, true))?.scene;
    formats::save_as(&path, formats::Format::Vxc, &scene)?;
    for extension in ["glb", "obj"] {
        loading::report(&format!("512 cells, solid, to {extension}"), &path, &[extension])?;
        println!("    which takes {:.0} MB", path.with_extension(extension).metadata()?.len() as f64 / 1e6);
    }
    Ok(())
}
