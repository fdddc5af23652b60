//! The elements that packs give a state.

use std::sync::Arc;

use super::image::Image;
use super::{Appearances, Subject, light};
use crate::blocks::{BlockShape, Element, Face, Material, Turn};
use crate::formats::minecraft::packs::{Blockstate, Location, Model, Placement, parse_json};
use crate::formats::minecraft::states::State;

#[derive(Default)]
pub(super) struct Found {
    /// Absent where a shape of our own has to serve.
    pub elements: Option<Vec<Element>>,
    /// A model that lacks its parent. Its textures may go on our shape.
    pub model: Option<Arc<Model>>,
    /// Whether nothing was missing. The game's models of chests and fluids are whole, and have no elements.
    pub is_whole: bool,
}

/// A model that is painted and turned.
#[derive(Clone)]
pub(super) struct Placed {
    shape: BlockShape,
    is_whole: bool,
}

/// A model, its turn, whether its textures are locked, and its tints.
pub(super) type PlacedKey = (Location, Turn, bool, [Option<[u8; 3]>; 2]);

pub(super) fn blockstate_path(state: &State) -> String {
    format!("{}/blockstates/{}.json", state.namespace, state.name)
}

impl Appearances {
    pub(super) fn pack_elements(&self, written: &State, subject: &Subject) -> Found {
        // The pack may be older or newer than the file, and the topmost one decides how the state is spelled.
        let mut spellings = subject.state.spellings();
        spellings.extend((written.name != subject.state.name).then(|| written.clone()));
        spellings.sort_by_cached_key(|state| std::cmp::Reverse(self.packs.layer_of(&blockstate_path(state))));
        for state in spellings.into_iter().map(State::with_defaults) {
            let path = blockstate_path(&state);
            let Some(blockstate) = self.blockstate(&path) else { continue };
            let placements = blockstate.placements(&state);
            if placements.is_empty() {
                continue;
            }
            let (mut elements, mut is_whole) = (Vec::new(), true);
            for placement in placements {
                let model = self.model(&placement.model);
                let Some(model) = model.clone().filter(|model| !model.is_incomplete) else {
                    return Found { model, ..Found::default() };
                };
                let Some(placed) = self.placed(&model, placement, subject) else { return Found::default() };
                elements.extend(placed.shape.elements());
                is_whole &= placed.is_whole;
                if elements.len() > BlockShape::MAX_ELEMENTS {
                    self.checked(&path, elements);
                    return Found::default();
                }
            }
            if !elements.is_empty() {
                elements.extend(self.extra_elements(subject));
            }
            return Found { elements: Some(elements).filter(|it| !it.is_empty()), model: None, is_whole };
        }
        // No part applies to a wall that has neither a post nor sides, and none is missing.
        let blockstate = self.blockstate(&blockstate_path(&subject.state));
        let is_whole = blockstate.is_some_and(|blockstate| blockstate.is_multipart());
        Found { elements: is_whole.then(Vec::new), model: None, is_whole }
    }

    fn checked(&self, path: &str, elements: Vec<Element>) -> Option<BlockShape> {
        self.or_report(BlockShape::new(elements).map_err(|error| self.packs.fault(path, error)))
    }

    /// The hundreds of states of a wall share a few of these.
    fn placed(&self, model: &Model, placement: &Placement, subject: &Subject) -> Option<Placed> {
        let place = || {
            let mut is_whole = true;
            let shape = BlockShape::new(self.painted(model, subject, &mut is_whole)).ok()?;
            let turn = if placement.uvlock { BlockShape::turned_with_uv_lock } else { BlockShape::turned };
            Some(Placed { shape: turn(&shape, placement.turn()), is_whole })
        };
        let tints = [0, 1].map(|index| subject.tints.color(&subject.state, index));
        let key = (placement.model.clone(), placement.turn(), placement.uvlock, tints);
        // Our own surfaces depend on more than the key.
        self.placed.get(&key, || place().filter(|placed| placed.is_whole)).or_else(place)
    }

    /// A face whose texture is missing takes our own surface for the block.
    fn painted(&self, model: &Model, subject: &Subject, is_whole: &mut bool) -> Vec<Element> {
        let mut elements = Vec::new();
        for part in &model.parts {
            let mut element = part.element;
            for (side, slot) in Face::ALL.into_iter().zip(&mut element.faces) {
                let Some(face) = slot else { continue };
                let texture = part.textures[side as usize].as_ref();
                face.tile = texture.and_then(|texture| self.texture(&texture.texture_path()));
                let tint =
                    part.tint_indices[side as usize].and_then(|index| subject.tints.color(&subject.state, index));
                face.color = tint.filter(|_| face.tile.is_some());
                if face.tile.is_none() {
                    *is_whole = false;
                    // The model's `uv` was meant for another picture.
                    *face = Element::new(part.element.from, part.element.to).faces[side as usize].unwrap_or_default();
                    face.tile = Some(self.own_tile(subject, side));
                }
            }
            element.material = (part.light > 0).then(|| Material::emissive([255; 3], light::of_level(part.light)));
            elements.push(element);
        }
        elements
    }

    fn blockstate(&self, path: &str) -> Option<Arc<Blockstate>> {
        self.blockstates.get(path, || self.or_report(self.packs.read(path, parse_json)?).map(Arc::new))
    }

    fn model(&self, location: &Location) -> Option<Arc<Model>> {
        let read = |path: &str| self.packs.read(path, parse_json).expect("the pack has the file").map(Arc::new);
        let file = |path: &str| self.model_files.get(path, || read(path));
        self.models.get(location, || self.or_report(Model::resolve(location, &self.packs, file)).map(Arc::new))
    }

    /// The tile of the PNG at a path.
    pub(super) fn texture(&self, path: &str) -> Option<u32> {
        self.packs.has(path).then_some(())?;
        self.textures.get(path, || {
            let metadata = self.packs.read(&format!("{path}.mcmeta"), parse_json).and_then(|it| self.or_report(it));
            let image = self.packs.read(path, |bytes| Image::decode(bytes, metadata, &self.texel_budget))?;
            Some(self.tiles.add(self.or_report(image)?))
        })
    }
}
