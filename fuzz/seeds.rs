//! Writes a first corpus for every target. Run it in the `fuzz` folder.

#[allow(dead_code)]
#[path = "../tests/formats/build/mod.rs"]
mod build;

use std::error::Error;
use std::fs;

use voxcast::formats::vxc;
use voxcast::glam::IVec3;
use voxcast::world::Patch;
use voxcast::{Chunk, Grid, Material, Palette, Scene, Shape, Transform, Voxel};
use voxcast_fuzz::{pack, seal};

fn main() -> Result<(), Box<dyn Error>> {
    let texture = include_bytes!("../assets/textures/planks.png");
    let catalog =
        br#"(tile_size: 8, blocks: [(id: "a:b", former_ids: ["a:c"], tint: (1, 2, 3), faces: (all: "b.png"))])"#;

    let mut seeds = build::samples();
    seeds.extend(build::mesh::samples());
    seeds.extend([
        ("vxl", build::voxlap::vxl(32, false, |x, _| vec![(x..64, [1, 2, 3])])),
        ("catalog", catalog.into()),
        ("catalog", include_bytes!("../assets/blocks.ron").into()),
        ("texture", texture.into()),
        ("pack", pack::seed(texture)),
        ("pack", build::zip::archive(&pack::files(&pack::seed(texture)), |_| None)),
    ]);
    let mut scene = Scene::with_palette(Palette::builtin());
    let stone = Voxel::named(scene.palette(), "core:stone").ok_or("stone is built in")?;
    let torch = Voxel::named(scene.palette(), "core:wall_torch").ok_or("a torch is built in")?;
    let glass = Voxel::with_material(scene.palette_mut(), Material::glass([1, 2, 3]));
    for kinds in [1, 2, 3, 9, 40, 300] {
        let voxel = |cell| match Chunk::index_of(cell) {
            index if index >= kinds - 1 => stone,
            0 => glass,
            1 => torch,
            index => Voxel::color([index as u8, (index >> 8) as u8, 0]),
        };
        let mut world = vxc::World::new(scene.clone());
        let grid = world.scene.add_grid(Grid::from_iter([(IVec3::ZERO, Chunk::from_fn(voxel))]));
        world.scene.place(grid, Transform::IDENTITY);
        world.generator = Some(vxc::Generator::new("seed", 1, 2));
        let mut save = Vec::new();
        world.write(&mut save)?;
        let open = seal::unseal(&save);
        assert_eq!(vxc::read(&seal::seal(&open), Palette::new())?.scene.objects().len(), 1);
        seeds.extend([("vxc", open), ("vxc", save)]);
    }
    let ball = Shape::sphere([0.5; 3], 4.0);
    let piece = Grid::from_iter([(IVec3::ONE, glass)]);
    for patch in [Patch::new().set([1, -2, 300], torch), Patch::new().fill(ball, stone), Patch::new().paste(&piece)] {
        let bytes = patch.to_bytes(scene.palette())?;
        // The target adds the checksum, and compression would hide the body from it.
        let (header, body) = bytes[..bytes.len() - 4].split_at(3);
        let plain = zstd::decode_all(body).unwrap_or(body.to_vec());
        seeds.extend([("patch", [&header[..2], &[0], &plain].concat()), ("patch", bytes)]);
    }
    for (number, (target, bytes)) in seeds.iter().enumerate() {
        fs::create_dir_all(format!("corpus/{target}"))?;
        fs::write(format!("corpus/{target}/seed{number}"), bytes)?;
    }
    // The atlases are baked from these.
    fs::write("corpus/seed.ron", catalog)?;
    Ok(fs::write("corpus/b.png", texture)?)
}
