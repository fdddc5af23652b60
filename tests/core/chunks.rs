//! A chunk against a plain array.

use voxcast::glam::IVec3;
use voxcast::world::StorageMode::{self, Direct, Paletted, Uniform};
use voxcast::{Chunk, Voxel};

use crate::common::Random;

fn numbered(number: usize) -> Voxel {
    if number == 0 { Voxel::EMPTY } else { Voxel::color([number as u8, (number >> 8) as u8, 9]) }
}

#[test]
fn random_writes_read_back_through_every_storage_mode() {
    let (mut random, mut chunk, mut array) = (Random(1), Chunk::EMPTY, [Voxel::EMPTY; 4096]);
    let mut modes = std::collections::BTreeSet::new();
    for kinds in [2, 4, 16, 200, 3000, 100, 7, 2, 1] {
        let (shared, as_it_was) = (chunk.clone(), array);
        for index in (0..4096).map(|step| step * 2731 % 4096) {
            let (cell, voxel) =
                (IVec3::new(index % 16, index / 16 % 16, index / 256), numbered(random.below(kinds) as usize));
            assert_eq!(chunk.set(cell, voxel), std::mem::replace(&mut array[index as usize], voxel));
            modes.insert(chunk.storage_mode());
        }
        assert_eq!(chunk.to_voxels(), array);
        assert_eq!(chunk, Chunk::from_voxels(&array));
        assert_eq!(chunk.solid_count(), array.iter().filter(|voxel| !voxel.is_empty()).count());
        assert_eq!(shared.to_voxels(), as_it_was, "a clone keeps its own voxels");
    }
    assert!(chunk.is_empty());
    assert_eq!(Vec::from_iter(modes), [Uniform, Paletted(1), Paletted(2), Paletted(4), Paletted(8), Direct]);
}

#[test]
fn bulk_storage_is_the_narrowest() {
    let expected: [(usize, StorageMode); 9] = [
        (1, Uniform),
        (2, Paletted(1)),
        (3, Paletted(2)),
        (4, Paletted(2)),
        (5, Paletted(4)),
        (16, Paletted(4)),
        (17, Paletted(8)),
        (256, Paletted(8)),
        (257, Direct),
    ];
    for (kinds, mode) in expected {
        assert_eq!(
            Chunk::from_voxels(&std::array::from_fn(|index| numbered(index % kinds))).storage_mode(),
            mode,
            "{kinds}"
        );
    }
}

#[test]
fn an_edit_and_its_undo_do_not_repack_until_compacted() {
    for (kinds, narrow, wide) in
        [(4, Paletted(2), Paletted(4)), (16, Paletted(4), Paletted(8)), (256, Paletted(8), Direct)]
    {
        let mut chunk = Chunk::from_voxels(&std::array::from_fn(|index| numbered(index % kinds)));
        for _ in 0..200 {
            let old = chunk.set(IVec3::ZERO, numbered(999));
            assert_eq!(chunk.storage_mode(), wide);
            chunk.set(IVec3::ZERO, old);
            assert_eq!(chunk.storage_mode(), wide);
        }
        chunk.compact();
        assert_eq!(chunk.storage_mode(), narrow);
    }
}
