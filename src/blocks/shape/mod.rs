//! Blocks that are not cubes.

mod element;
mod element_face;
mod usual;

use std::sync::{Arc, OnceLock};

use glam::{IVec3, Vec3};

pub use self::element::Element;
pub use self::element_face::ElementFace;
use super::{Atlas, BlockTexture, Face, Material, ShapeError, Turn};
use crate::color::{linear_to_rgb, rgb_to_linear};

/// What a block is drawn as in place of a cube: a list of boxes and flat planes. Clones share their data.
///
/// - Whatever reaches outside the cell is cut off at its walls.
/// - Where faces lie in one plane, the later element's shows, so an overlay follows what it covers.
/// - A translucent box is a body. Bodies of equal [`Material`] that touch are one body, also across cells and with
///   translucent cubes. Where bodies overlap, the earlier element holds the space.
///
/// ```
/// use voxcast::blocks::{Block, BlockShape, Element, Face, Material, Palette, Turn};
///
/// let stick = Element::in_sixteenths([7.0, 0.0, 7.0], [9.0, 8.0, 9.0]);
/// let flame = Element::in_sixteenths([7.0, 8.0, 7.0], [9.0, 11.0, 9.0]);
/// let torch = BlockShape::new([stick, flame.made_of(Material::emissive([255, 190, 90], 40.0))])?;
/// let stairs = BlockShape::stairs().turned(Turn::clockwise(Face::PosY, 1));
///
/// let mut palette = Palette::new();
/// let wood = Block::new("Wood", Material::matte([160, 120, 70]));
/// palette.define(&"mod:torch".parse()?, wood.clone().with_shape(torch));
/// let id = palette.define(&"mod:stairs[facing=east]".parse()?, wood.with_shape(stairs));
/// assert_eq!(palette.filled_share(id), 0.75);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct BlockShape(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    elements: Vec<Element>,
    filled_share: OnceLock<f32>,
}

impl PartialEq for BlockShape {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.elements() == other.elements()
    }
}

impl BlockShape {
    /// The most elements in one shape, not counting a fluid.
    pub const MAX_ELEMENTS: usize = 512;
    /// No coordinate, in cells or in tiles, is further from zero than this.
    const MAX_COORDINATE: f32 = 8.0;

    /// A shape of up to [`MAX_ELEMENTS`](Self::MAX_ELEMENTS), whose numbers all lie within ±8.
    pub fn new(elements: impl IntoIterator<Item = Element>) -> Result<Self, ShapeError> {
        let mut kept: Vec<Element> = Vec::new();
        for (element, number) in elements.into_iter().zip(1..) {
            let limit = Self::MAX_COORDINATE;
            if let Some(value) = element.numbers().find(|value| !(-limit..=limit).contains(value)) {
                return Err(ShapeError::new(format!(
                    "element {number} reaches {value} cells, and the limit is ±{limit}"
                )));
            }
            if element.rotation.length_squared() < 1e-6 {
                return Err(ShapeError::new(format!("the rotation of element {number} has no length")));
            }
            kept.extend(element.normalized());
            if kept.len() - usize::from(kept.last().is_some_and(|last| last.is_fluid)) > Self::MAX_ELEMENTS {
                let limit = Self::MAX_ELEMENTS;
                return Err(ShapeError::new(format!("with element {number} the shape passes its limit of {limit}")));
            }
        }
        Ok(Self::of_normalized(kept))
    }

    /// For elements whose geometry is that of another shape's [`elements`](Self::elements).
    pub(crate) fn of_normalized(elements: impl IntoIterator<Item = Element>) -> Self {
        Self(Arc::new(Shared { elements: elements.into_iter().collect(), filled_share: OnceLock::new() }))
    }

    /// The elements. None is inside out, and those with no rotation lie within the cell.
    pub fn elements(&self) -> &[Element] {
        &self.0.elements
    }

    /// The shape turned or mirrored about the centre of its cell. Textures turn with it.
    pub fn turned(&self, turn: Turn) -> Self {
        Self::of_normalized(self.elements().iter().map(|element| element.turned(turn, false)))
    }

    /// As [`turned`](Self::turned), but textures keep to the grid's axes, as with Minecraft's `uvlock`.
    pub fn turned_with_uv_lock(&self, turn: Turn) -> Self {
        Self::of_normalized(self.elements().iter().map(|element| element.turned(turn, true)))
    }

    /// The shape with each plain face given the tile for its direction, so that the tiles follow later turns.
    pub fn textured(&self, texture: BlockTexture) -> Self {
        self.map_faces(|element, side, face| {
            if element.material.is_none() && face.tile.is_none() && face.color.is_none() {
                face.tile = Some(texture.tiles[side as usize]);
                face.color = Some(texture.tint).filter(|&tint| tint != [255; 3]);
            }
        })
    }

    /// The shape standing in a translucent fluid, in place of any that it stood in. The fluid fills what the shape
    /// leaves of the cell, up to a `height` from 0 to 1, and its faces show the tile and colour of `surface`.
    pub fn in_fluid(&self, material: Material, height: f32, surface: ElementFace) -> Self {
        let mut fluid = Element::new(Vec3::ZERO, [1.0, height.min(1.0), 1.0]).made_of(material);
        fluid.is_fluid = true;
        for face in fluid.faces.iter_mut().flatten() {
            *face = ElementFace { uv: face.uv, ..surface };
        }
        let dry = self.elements().iter().filter(|element| !element.is_fluid).copied();
        Self::of_normalized(
            dry.chain(Some(fluid).filter(Element::has_volume).into_iter().flat_map(Element::normalized)),
        )
    }

    /// The share of the cell that its boxes fill, a fluid included, from 16³ samples. It is worked out once.
    pub fn filled_share(&self) -> f32 {
        let filled = || self.samples(|_| true).iter().map(|row| row.count_ones()).sum::<u32>();
        *self.0.filled_share.get_or_init(|| filled() as f32 / 4096.0)
    }

    /// Which centres of 16³ small cells lie in one of some elements: bit `x` of row `z + 16y`.
    pub(crate) fn samples(&self, counts: impl Fn(&Element) -> bool) -> [u16; 256] {
        let mut rows = [0; 256];
        for element in self.elements().iter().filter(|element| element.has_volume() && counts(element)) {
            let (low, high) = element.bounds();
            let [first, end] = [low, high].map(|corner| (corner * 16.0 - 0.5).ceil().as_ivec3());
            let box_from_cell = element.cell_from_box().inverse();
            let holds = |cell: IVec3| {
                let point = box_from_cell.transform_point3((cell.as_vec3() + 0.5) / 16.0);
                point.cmpge(element.from).all() && point.cmplt(element.to).all()
            };
            for (y, z) in (first.y..end.y).flat_map(|y| (first.z..end.z).map(move |z| (y, z))) {
                rows[(z + 16 * y) as usize] |= match element.is_rotated() {
                    true => (first.x..end.x).filter(|&x| holds(IVec3::new(x, y, z))).map(|x| 1 << x).sum(),
                    false => ((1 << end.x) - (1 << first.x)) as u16,
                };
            }
        }
        rows
    }

    /// Whether it is one box of the block's material that fills the cell.
    pub(crate) fn is_cube(&self) -> bool {
        matches!(self.elements(), [only] if only.fills_cell() && only.material.is_none())
    }

    /// The shape with no tile or colour on what is of the block's material.
    pub(super) fn plain(&self) -> Self {
        self.map_faces(|element, _, face| {
            if element.material.is_none() {
                face.tile = None;
                face.color = None;
            }
        })
    }

    /// The tile of each face that has one, with its element.
    pub(crate) fn tiles(&self) -> impl Iterator<Item = (&Element, u32)> {
        self.elements().iter().flat_map(|it| it.faces.iter().filter_map(move |face| Some((it, (*face)?.tile?))))
    }

    /// The shape with each tile in its new place. A face whose tile has none shows that tile's mean colour in `atlas`.
    pub(crate) fn renumbered(&self, atlas: Option<&Atlas>, place_of: impl Fn(u32) -> Option<u32>) -> Self {
        if self.tiles().next().is_none() {
            return self.clone();
        }
        self.map_faces(|_, _, face| {
            let Some(tile) = face.tile else { return };
            face.tile = place_of(tile);
            if face.tile.is_none() {
                let tint = face.color.map_or(Vec3::ONE, rgb_to_linear);
                let atlas = atlas.filter(|atlas| tile < atlas.tile_count());
                face.color = atlas.map(|atlas| linear_to_rgb(atlas.mean_color(tile) * tint));
            }
        })
    }

    fn map_faces(&self, change: impl Fn(&Element, Face, &mut ElementFace)) -> Self {
        Self::of_normalized(self.elements().iter().map(|element| {
            let mut changed = *element;
            for (side, face) in Face::ALL.into_iter().zip(&mut changed.faces) {
                face.iter_mut().for_each(|face| change(element, side, face));
            }
            changed
        }))
    }
}
