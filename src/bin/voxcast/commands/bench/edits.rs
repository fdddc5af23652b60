//! Times edits at seeded places, from the call until the GPU has them.

use std::time::Instant;

use voxcast::glam::{DVec2, IVec3, UVec2};
use voxcast::world::GridId;
use voxcast::{Chunk, Headless, Shape, Voxel};

use super::median;
use super::random::Random;
use super::report::EditRow;
use super::subjects::Subject;
use crate::terminal;

const EDITS: usize = 100;
const PAINT: Voxel = Voxel::color([220, 60, 40]);
/// Enough for every leap that an edit shortened to grow back, so that each edit meets the same world.
const IDLE_UPDATES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Voxel,
    Sphere,
    /// One voxel in a chunk that was empty, which also repairs leaps.
    OpenAir,
}

pub fn measure(headless: &mut Headless, subject: &mut Subject) -> anyhow::Result<Vec<EditRow>> {
    let mut rows = Vec::new();
    for (name, kind) in [("voxel", Kind::Voxel), ("sphere32", Kind::Sphere), ("open_air", Kind::OpenAir)] {
        let (mut times, mut sizes) = (Vec::new(), Vec::new());
        for (grid, cell, voxel) in places(subject, kind) {
            let scene = &mut subject.scenery.scene;
            let before: Vec<_> =
                nearby_chunks(cell).map(|position| (position, scene[grid].chunk(position).cloned())).collect();

            let started = Instant::now();
            match kind {
                Kind::Sphere => scene[grid].fill(Shape::sphere(cell.as_dvec3() + 0.5, 32.0), voxel)?,
                Kind::Voxel | Kind::OpenAir => _ = scene[grid].set(cell, voxel),
            }
            sizes.push(headless.update(scene)?.bytes as f64);
            times.push(started.elapsed().as_secs_f64() * 1e3);

            for (position, chunk) in before {
                if scene[grid].chunk(position) != chunk.as_ref() {
                    scene[grid].insert_chunk(position, chunk.unwrap_or_default());
                }
            }
            (0..IDLE_UPDATES).try_for_each(|_| headless.update(scene).map(drop))?;
        }
        if times.is_empty() {
            terminal::warn(format_args!("the views of {} show no place for the edit {name}", subject.name));
            continue;
        }
        rows.push(EditRow {
            scene: subject.name.clone(),
            name,
            median_ms: median(times),
            median_bytes: median(sizes) as u64,
        });
    }
    Ok(rows)
}

fn nearby_chunks(cell: IVec3) -> impl Iterator<Item = IVec3> {
    voxcast::CellBox::at(cell).grown([32; 3].into()).cells_to_chunks().cells()
}

/// Where the rays through random pixels land. On the surface, edits add and remove in turn.
fn places(subject: &Subject, kind: Kind) -> Vec<(GridId, IVec3, Voxel)> {
    let (scene, mut random, mut places) = (&subject.scenery.scene, Random(7), Vec::new());
    let size = UVec2::new(1920, 1080);
    for view in subject.views.iter().cycle().take(100 * EDITS) {
        let ray = view.camera.rays(size).through(DVec2::new(random.number(), random.number()) * size.as_dvec2());
        let Some(hit) = scene.cast_ray(ray) else { continue };
        let object = scene[hit.object];
        if kind == Kind::OpenAir {
            let cell = object.transform.to_grid(ray.at(hit.distance * random.number())).floor().as_ivec3();
            if scene[object.grid].chunk(Chunk::position_of(cell)).is_none() {
                places.push((object.grid, cell, PAINT));
            }
        } else if places.len() % 2 == 0 {
            places.push((object.grid, hit.cell + hit.face.normal(), PAINT));
        } else {
            places.push((object.grid, hit.cell, Voxel::EMPTY));
        }
        if places.len() == EDITS {
            break;
        }
    }
    places
}
