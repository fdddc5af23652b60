//! What versions up to 1.12 did not store, because it follows from a block's neighbours.

use std::sync::Arc;

use glam::IVec3;

use super::lexicon::{Lexicon, Word};
use super::states::State;
use crate::blocks::{Face, Visibility};
use crate::formats::error::Result;
use crate::world::{Chunk, Grid, Voxel};

/// How a block depends on its neighbours.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    None,
    Stairs,
    Fence,
    Gate,
    Pane,
    Wall,
    Wire,
    Tripwire,
    Chorus,
    Door,
    UpperPlant,
    Chest,
    /// Its sides turn white under snow.
    Soil,
}

impl Role {
    pub fn of(state: &State) -> Self {
        match state.name.as_str() {
            _ if !state.is_vanilla() => Self::None,
            name if name.ends_with("_stairs") => Self::Stairs,
            name if name.ends_with("_fence") => Self::Fence,
            name if name.ends_with("_fence_gate") => Self::Gate,
            name if name.ends_with("_pane") || name == "iron_bars" => Self::Pane,
            name if name.ends_with("_wall") => Self::Wall,
            name if name.ends_with("_door") => Self::Door,
            "redstone_wire" => Self::Wire,
            "tripwire" => Self::Tripwire,
            "chorus_plant" => Self::Chorus,
            "chest" | "trapped_chest" => Self::Chest,
            "grass_block" | "podzol" | "mycelium" => Self::Soil,
            _ if state.get("half") == "upper" => Self::UpperPlant,
            _ => Self::None,
        }
    }
}

pub(super) fn link_grid(grid: &mut Grid, lexicon: &Lexicon) -> Result<()> {
    let linked =
        grid.chunks().map(|(position, chunk)| Ok((position, link(position, chunk, lexicon, |at| grid.get(at))?)));
    *grid = linked.collect::<Result<_>>()?;
    Ok(())
}

/// A chunk with its blocks' properties worked out. `stored` gives any cell as the file has it.
pub(super) fn link(
    position: IVec3,
    chunk: &Chunk,
    lexicon: &Lexicon,
    mut stored: impl FnMut(IVec3) -> Voxel,
) -> Result<Chunk> {
    let depends = |voxel| lexicon.word(voxel).is_some_and(|word| word.role != Role::None);
    let mut linked = chunk.clone();
    if !chunk.counts().into_iter().any(|(voxel, _)| depends(voxel)) {
        return Ok(linked);
    }
    for (index, _) in chunk.unpack(depends).into_iter().enumerate().filter(|&(_, depends)| depends) {
        let cell = position * Chunk::SIDE + Chunk::cell_at(index);
        let Some(word) = lexicon.word(chunk.get(cell)) else { continue };
        let mut site = Site { lexicon, cell, stored: &mut stored, state: &word.state, changed: None };
        site.link(word.role);
        if let Some(state) = site.changed {
            linked.set(cell, lexicon.voxel(state)?);
        }
    }
    Ok(linked)
}

/// One block among its neighbours.
struct Site<'a> {
    lexicon: &'a Lexicon,
    cell: IVec3,
    stored: &'a mut dyn FnMut(IVec3) -> Voxel,
    state: &'a State,
    changed: Option<State>,
}

fn facing(state: &State) -> Face {
    Face::named(state.get("facing")).unwrap_or(Face::NegZ)
}

fn clockwise(side: Face) -> Face {
    Face::SIDES[Face::SIDES.iter().position(|&other| other == side).map_or(0, |index| (index + 1) % 4)]
}

impl Site<'_> {
    fn link(&mut self, role: Role) {
        let (state, front) = (self.state, facing(self.state));
        match role {
            Role::None => {}
            Role::Stairs => {
                let shape = self.stair_shape();
                self.set("shape", shape);
            }
            Role::Fence | Role::Pane | Role::Wall | Role::Tripwire => {
                let links =
                    Face::SIDES.map(|side| self.at(side.normal()).is_some_and(|other| self.joins(role, &other, side)));
                Face::SIDES.into_iter().zip(links).for_each(|(side, is_linked)| self.flag(side.name(), is_linked));
                if role == Role::Wall {
                    let is_straight = matches!(links, [true, false, true, false] | [false, true, false, true]);
                    let has_post = !is_straight || self.at(IVec3::Y).is_some();
                    self.flag("up", has_post);
                }
            }
            Role::Gate => {
                let beside = clockwise(front).normal();
                let is_in_wall = [beside, -beside].into_iter().any(|offset| self.has(offset, Role::Wall));
                self.flag("in_wall", is_in_wall);
            }
            Role::Wire => self.link_wire(),
            Role::Chorus => {
                for side in Face::ALL {
                    let holds = |name: &str| name.starts_with("chorus_") || (side == Face::NegY && name == "end_stone");
                    let is_linked = self.at(side.normal()).is_some_and(|other| holds(&other.state.name));
                    self.flag(side.name(), is_linked);
                }
            }
            Role::Door => {
                let (offset, keys) = match state.get("half") {
                    "upper" => (IVec3::NEG_Y, ["facing", "open"]),
                    _ => (IVec3::Y, ["hinge", "powered"]),
                };
                if let Some(other) = self.at(offset).filter(|other| other.role == Role::Door) {
                    keys.into_iter().for_each(|key| self.set(key, other.state.get(key)));
                }
            }
            Role::UpperPlant => {
                if let Some(lower) = self.at(IVec3::NEG_Y).filter(|lower| lower.state.get("half") == "lower") {
                    self.changed = Some(State { name: lower.state.name.clone(), ..state.clone() });
                }
            }
            Role::Chest => {
                for (side, half) in [(clockwise(front), "left"), (clockwise(front).opposite(), "right")] {
                    if self.at(side.normal()).is_some_and(|other| other.state == *state) {
                        self.set("type", half);
                    }
                }
            }
            Role::Soil => {
                let is_snowy =
                    self.at(IVec3::Y).is_some_and(|above| matches!(&*above.state.name, "snow" | "snow_block"));
                self.flag("snowy", is_snowy);
            }
        }
    }

    fn at(&mut self, offset: IVec3) -> Option<Arc<Word>> {
        self.lexicon.word((self.stored)(self.cell + offset))
    }

    fn has(&mut self, offset: IVec3, role: Role) -> bool {
        self.at(offset).is_some_and(|word| word.role == role)
    }

    fn set(&mut self, key: &str, value: &str) {
        if self.changed.as_ref().unwrap_or(self.state).get(key) != value {
            self.changed.get_or_insert_with(|| self.state.clone()).set(key, value);
        }
    }

    fn flag(&mut self, key: &str, value: bool) {
        self.set(key, if value { "true" } else { "false" });
    }

    /// The way that the stairs on some side face, if they are the same way up.
    fn stairs_toward(&mut self, side: Face) -> Option<Face> {
        let other = self.at(side.normal())?;
        (other.role == Role::Stairs && other.state.get("half") == self.state.get("half")).then(|| facing(&other.state))
    }

    /// Stairs turn a corner to meet others that lie across them, unless that would break a straight flight.
    fn stair_shape(&mut self) -> &'static str {
        let front = facing(self.state);
        for (side, [left, right]) in
            [(front, ["outer_left", "outer_right"]), (front.opposite(), ["inner_left", "inner_right"])]
        {
            let Some(across) = self.stairs_toward(side).filter(|other| other.axis() != front.axis()) else { continue };
            if self.stairs_toward(if side == front { across.opposite() } else { across }) != Some(front) {
                return if across == clockwise(front) { right } else { left };
            }
        }
        "straight"
    }

    fn is_cube(&self, word: &Word) -> bool {
        let block = self.lexicon.block(word);
        block.shape.is_none() && block.solid && word.state.name != "water"
    }

    fn joins(&self, role: Role, other: &Word, side: Face) -> bool {
        const SLIPPERY: &[&str] = &["leaves", "barrier", "pumpkin", "jack_o_lantern", "melon", "shulker_box", "lava"];
        let is_brick = |state: &State| state.name.starts_with("nether");
        match (role, other.role) {
            (Role::Tripwire, _) => other.state.name.starts_with("tripwire"),
            (Role::Fence, Role::Fence) => is_brick(self.state) == is_brick(&other.state),
            (Role::Pane, Role::Pane) | (Role::Wall, Role::Wall) => true,
            (Role::Fence | Role::Wall, Role::Gate) => facing(&other.state).axis() != side.axis(),
            (_, Role::Stairs) => facing(&other.state) == side.opposite(),
            _ => self.is_cube(other) && !SLIPPERY.iter().any(|name| other.state.name.ends_with(name)),
        }
    }

    fn is_opaque(&mut self, offset: IVec3) -> bool {
        let is_opaque = |word: &Word| self.lexicon.block(word).material.visibility == Visibility::Opaque;
        let word = self.lexicon.word((self.stored)(self.cell + offset));
        word.is_some_and(|word| self.is_cube(&word) && is_opaque(&word))
    }

    fn link_wire(&mut self) {
        const SOURCES: &[&str] = &["redstone_wire", "redstone_torch", "redstone_wall_torch", "redstone_block", "lever"];
        const DEVICES: &[&str] =
            &["button", "plate", "comparator", "detector", "detector_rail", "hook", "trapped_chest"];
        let links = Face::SIDES.map(|side| {
            let step = side.normal();
            let takes_wire = self.at(step).is_some_and(|other| match other.state.name.as_str() {
                "repeater" => facing(&other.state).axis() == side.axis(),
                "observer" => facing(&other.state) == side,
                name => SOURCES.contains(&name) || DEVICES.iter().any(|end| name.ends_with(end)),
            });
            let is_walled = self.is_opaque(step);
            match () {
                () if is_walled && self.has(step + IVec3::Y, Role::Wire) && !self.is_opaque(IVec3::Y) => "up",
                () if takes_wire || (!is_walled && self.has(step - IVec3::Y, Role::Wire)) => "side",
                () => "none",
            }
        });
        // A wire with one link runs straight across its cell.
        let is_end = links.iter().filter(|&&link| link != "none").count() == 1;
        for (index, side) in Face::SIDES.into_iter().enumerate() {
            self.set(side.name(), if is_end && links[(index + 2) % 4] != "none" { "side" } else { links[index] });
        }
    }
}
