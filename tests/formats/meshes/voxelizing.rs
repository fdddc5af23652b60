//! Which cells a mesh fills.

use std::collections::HashSet;
use std::f64::consts::PI;

use voxcast::glam::{IVec3, Vec3};
use voxcast::{CellBox, Ray};

use super::{at, grid, read, size};
use crate::build::mesh::Mesh;
use crate::common::Random;
use crate::{assert_warned, only_grid};

#[test]
fn a_triangle_fills_the_cells_that_it_passes_through_and_no_others() {
    const SIDE: f32 = 20.0;
    const STEPS: u32 = 90;
    // Snapping moves a vertex by less than a thousandth of a cell, and the samples are at most this far apart.
    let (snap, spacing) = (0.002, SIDE / STEPS as f32);
    let mut random = Random(21);
    for round in 0..12 {
        let mut point = || (random.point(8.0) + 10.0).as_vec3();
        let [a, b, c] = [point(), point(), point()];
        // Every third is a sliver.
        let c = if round % 3 == 0 { a.lerp(b, 0.3) + 0.02 } else { c };
        // Two specks in the corners make a unit of the mesh one cell.
        let specks = Mesh::cuboid([0.0; 3], [0.1; 3]).and(Mesh::cuboid([SIDE - 0.1; 3], [SIDE; 3]));
        let mesh = specks.and(Mesh { positions: vec![a, b, c], triangles: vec![[0, 1, 2]], ..Mesh::default() });
        let found = grid(&mesh.stl(), at(SIDE as u32));

        let mut near = HashSet::from([IVec3::ZERO, IVec3::splat(19)]);
        for (u, v) in (0..=STEPS).flat_map(|u| (0..=STEPS - u).map(move |v| (u as f32, v as f32))) {
            let point = a + ((b - a) * u + (c - a) * v) / STEPS as f32;
            let within = |reach: f32| CellBox::new((point - reach).as_ivec3(), (point + reach).as_ivec3()).cells();
            assert!(within(snap).any(|cell| !found.get(cell).is_empty()), "a hole at {point} in round {round}");
            near.extend(within(spacing));
        }
        assert!(found.solid_cells().all(|(cell, _)| near.contains(&cell)), "a stray cell in round {round}");
    }
}

fn lumpy_ball() -> Mesh {
    Mesh::globe(9, |direction| 1.0 + 0.2 * (direction * 7.0).map(f32::sin).element_product())
}

#[test]
fn nothing_gets_out_of_a_closed_surface_even_between_corners() {
    let octahedron = Mesh::globe(2, |_| 1.0);
    // Faces that run exactly through the corners of cells leave voxels that only touch there, which stops a ray too.
    for (mesh, resolution, longest_step) in [(lumpy_ball(), 23, 3), (octahedron.clone(), 17, 1), (octahedron, 16, 1)] {
        let found = grid(&mesh.obj(), at(resolution));
        let bounds = found.bounds().unwrap();
        let mut waiting = vec![bounds.max() / 2];
        let mut reached = HashSet::new();
        while let Some(cell) = waiting.pop() {
            assert!(bounds.contains(cell), "a way out at {resolution} cells");
            let round =
                CellBox::new(cell - 1, cell + 1).cells().filter(|next| next.distance_squared(cell) <= longest_step);
            waiting.extend(round.filter(|&next| reached.insert(next) && found.get(next).is_empty()));
        }
        let (center, mut random) = (bounds.size().as_dvec3() / 2.0, Random(7));
        let diagonals = CellBox::new([-1; 3], [1; 3]).cells().filter(|&it| it != IVec3::ZERO).map(|it| it.as_dvec3());
        for direction in diagonals.chain((0..300).map(|_| random.point(1.0))) {
            assert!(found.cast_ray(Ray::new(center, direction)).is_some_and(|hit| hit.distance > 1.0), "{direction}");
        }
    }
}

#[test]
fn a_solid_sphere_of_256_cells_has_its_volume() {
    let ball = grid(&Mesh::globe(64, |_| 1.0).gltf().glb(), at(256).solid(true));
    let ratio = ball.solid_count() as f64 / (4.0 / 3.0 * PI * 128_f64.powi(3));
    println!("the volume is {ratio:.4} of the sphere's");
    assert!((ratio - 1.0).abs() < 0.03, "{ratio}");
}

#[test]
fn a_box_is_hollow_unless_it_is_solid() {
    let bytes = Mesh::cuboid([-2.0; 3], [18.0, 8.0, 7.0]).stl();
    let (hollow, solid) = (grid(&bytes, at(40)), grid(&bytes, at(40).solid(true)));
    assert_eq!((size(&hollow), hollow.solid_count()), ([40, 20, 18], 40 * 20 * 18 - 38 * 18 * 16));
    assert_eq!((size(&solid), solid.solid_count()), ([40, 20, 18], 40 * 20 * 18));
}

#[test]
fn filling_keeps_cavities_and_forgives_overlaps_and_turned_faces() {
    let cube = |low, high| Mesh::cuboid([low; 3], [high; 3]);
    let mut one_turned = cube(0.0, 20.0);
    one_turned.triangles[0].swap(0, 1);
    for (case, mesh, volume) in [
        ("a cavity", cube(0.0, 20.0).and(cube(5.0, 15.0).inside_out()), 8000 - 1000),
        ("a body in a body", cube(0.0, 20.0).and(cube(5.0, 15.0)), 8000),
        ("an overlap", cube(0.0, 12.0).and(cube(8.0, 20.0)), 2 * 1728 - 64),
        (
            "two apart",
            Mesh::cuboid([0.0; 3], [9.0, 5.0, 9.0]).and(Mesh::cuboid([0.0, 15.0, 0.0], [9.0, 20.0, 9.0])),
            810,
        ),
        ("inside out", cube(0.0, 20.0).inside_out(), 8000),
        ("one turned face", one_turned, 8000),
    ] {
        assert_eq!(grid(&mesh.obj(), at(20).solid(true)).solid_count(), volume, "{case}");
    }
}

#[test]
fn an_open_mesh_stays_hollow_with_a_warning() {
    let mut open = Mesh::cuboid([0.0; 3], [1.0; 3]);
    open.triangles.drain(..2);
    let loaded = read(&open.obj(), at(12).solid(true));
    assert_warned(&loaded.warnings, "the mesh is not closed");
    assert_eq!(only_grid(&loaded.scene).solid_count(), 12 * 12 * 12 - 11 * 10 * 10);
}

#[test]
fn a_far_triangle_with_no_area_changes_nothing() {
    let cube = Mesh::cuboid([0.0; 3], [1.0; 3]);
    let line = Mesh { positions: vec![Vec3::ONE, Vec3::splat(1e30)], triangles: vec![[0, 1, 1]], ..Mesh::default() };
    assert!(grid(&cube.clone().and(line).obj(), at(5)) == grid(&cube.obj(), at(5)));
}

#[test]
fn one_cell_and_a_flat_mesh_are_no_special_cases() {
    assert_eq!(grid(&lumpy_ball().obj(), at(1).solid(true)).solid_count(), 1);
    let floor = grid(&Mesh::sheet([3, 3], |uv| Vec3::new(uv.x, 5.0, uv.y / 2.0)).obj(), at(34).solid(true));
    assert_eq!((size(&floor), floor.solid_count()), ([34, 1, 17], 34 * 17));
}

#[test]
fn the_voxels_are_the_same_on_any_number_of_threads() {
    let mesh = lumpy_ball().painted(|point| (point * 99.0 + 128.0).to_array().map(|channel| channel as u8));
    let bytes = mesh.gltf().made_of(serde_json::json!({ "pbrMetallicRoughness": { "metallicFactor": 1 } })).glb();
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| grid(&bytes, at(36).solid(true)))
    });
    assert!(one == many);
}
