//! What this module writes is what the shaders read.

use super::bvh::{self, Child};
use super::emitters::{self, Emitter, GlowingBrick};
use super::material_rows::{BlockTraits, Material};
use super::placement::Placement;
use super::writes::Pool;
use super::{AtlasLayout, GridHeader, LevelRow, MAX_LEVELS, record, shapes};
use crate::blocks::BlockId;
use crate::shaders::inspect::{LINKED, assert_constant, assert_layout, struct_named};
use crate::world::Voxel;

#[test]
fn layouts_match_the_shaders() {
    assert_layout("AtlasLayout", &AtlasLayout::default());
    assert_layout("Grid", &GridHeader::default());
    assert_layout("Level", &LevelRow::default());
    assert_eq!(size_of::<LevelRow>(), struct_named("Level").2 as usize);
    assert_layout("Material", &Material::default());
    assert_layout("Placement", &Placement::default());
    assert_layout("Child", &Child::default());
    assert_layout("GlowingBrick", &GlowingBrick::default());
    assert_layout("Emitter", &Emitter::default());
    assert_eq!(size_of::<Emitter>(), struct_named("Emitter").2 as usize);
    // These are uploaded as they lie in memory.
    let sizes = [size_of::<GridHeader>(), size_of::<Material>(), size_of::<Placement>(), size_of::<Child>()];
    assert_eq!(sizes, ["Grid", "Material", "Placement", "Child"].map(|name| struct_named(name).2 as usize));
}

#[test]
fn constants_match_the_shaders() {
    assert_constant("CHUNK_COLORS_BASE", record::CHUNK_COLORS_BASE as u32);
    assert_constant("CHUNK_FORMAT", record::FORMAT as u32);
    assert_constant("BODY_RECORD_SHIFT", record::BODY_RECORD_SHIFT);
    assert_constant("TRANSLUCENT_BRICK", record::TRANSLUCENT_BRICK);
    assert_constant("BODY_VOXEL", record::BODY_VOXEL as u32);
    assert_constant("COLOR_OFFSET_SHIFT", record::COLOR_OFFSET_SHIFT);
    assert_constant("OCCLUDER_COUNT_SHIFT", record::OCCLUDER_COUNT_SHIFT);
    assert_constant("SEE_THROUGH_BRICK", record::SEE_THROUGH_BRICK);
    assert_constant("ROTATED", shapes::ROTATED);
    assert_constant("CLOSED", shapes::CLOSED);
    assert_constant("HOLES_SHIFT", shapes::HOLES_SHIFT);
    assert_constant("BODY", shapes::BODY);
    assert_constant("FILM", shapes::FILM);
    assert_constant("ELEMENT_COUNT_SHIFT", shapes::ELEMENT_COUNT_SHIFT);
    assert_constant("EMPTY", Voxel::EMPTY.bits());
    assert_constant("BLOCK_TAG", Voxel::block(BlockId(0)).bits());
    for (name, traits) in BlockTraits::from_bits_truncate(0xFF).iter_names() {
        assert_constant(name, u32::from(traits.bits()) << 24);
    }
    assert_constant("CASTS_NO_SHADOWS", Placement::CASTS_NO_SHADOWS);
    assert_constant("RECEIVES_NO_SHADOWS", Placement::RECEIVES_NO_SHADOWS);
    assert_constant("GENERATION", Placement::GENERATION);
    assert_constant("NO_PARENT", emitters::NO_PARENT);
    assert_constant("MAX_LEVELS", MAX_LEVELS as u32);
    assert_constant("LEAF", bvh::LEAF);
    assert_constant("MAX_TREE_DEPTH", bvh::MAX_DEPTH);
}

#[test]
fn the_scatter_shader_binds_the_pools_in_their_order() {
    let module = &LINKED.iter().find(|shader| shader.name == "scatter").unwrap().module;
    let number = |name| {
        let (_, variable) = module.global_variables.iter().find(|(_, it)| it.name.as_deref() == Some(name)).unwrap();
        variable.binding.unwrap().binding as usize
    };
    let numbers = [Pool::ChunkTable as usize, Pool::Occupancy as usize, Pool::Colors as usize, Pool::ALL.len()];
    assert_eq!(["chunk_table", "occupancy", "colors", "staging"].map(number), numbers);
}
