//! The blocks of the built-in catalog that terrain is made of.

use crate::blocks::Palette;
use crate::world::Voxel;

macro_rules! blocks {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug)]
        pub(super) struct Blocks {
            $(pub $name: Voxel,)*
        }

        impl Blocks {
            pub fn reserve(palette: &mut Palette) -> Self {
                let mut block = |id: &str| Voxel::block(palette.reserve(&id.parse().expect("the id is well formed")));
                Self { $($name: block(concat!("core:", stringify!($name))),)* }
            }
        }
    };
}

blocks! {
    stone cobblestone dirt grass sand sandstone gravel snow ice clay water log leaves birch_log pine_leaves planks bricks
    glass lamp gold cactus moss coal_ore
}
