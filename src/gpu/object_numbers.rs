//! The numbers that shaders know objects by. An object keeps its number for as long as it is in the scene.

use slotmap::SecondaryMap;

use crate::world::{ObjectId, Scene};

#[derive(Default)]
pub(super) struct ObjectNumbers {
    by_object: SecondaryMap<ObjectId, u32>,
    /// Numbers start at one, so this has the holder of n at n − 1.
    holders: Vec<Option<ObjectId>>,
    /// How many objects have had each number. It tells a newcomer from the object that has just left.
    generations: Vec<u8>,
}

impl ObjectNumbers {
    /// Frees the numbers of objects that have left, and gives the lowest free ones to those that have come.
    pub fn follow(&mut self, scene: &Scene) {
        for holder in &mut self.holders {
            if let Some(id) = holder.take_if(|id| scene.object(*id).is_none()) {
                self.by_object.remove(id);
            }
        }
        if self.by_object.len() < scene.objects().len() {
            self.holders.resize(self.holders.len().max(scene.objects().len()), None);
            self.generations.resize(self.generations.len().max(self.holders.len()), 0);
            let newcomers: Vec<_> = scene.objects().filter(|&(id, _)| !self.by_object.contains_key(id)).collect();
            let free = self.holders.iter_mut().zip(&mut self.generations).zip(1..).filter(|((it, _), _)| it.is_none());
            for (((holder, generation), number), (id, _)) in free.zip(newcomers) {
                *holder = Some(id);
                *generation = generation.wrapping_add(1);
                self.by_object.insert(id, number);
            }
        }
        while self.holders.pop_if(|holder| holder.is_none()).is_some() {}
    }

    /// The highest number in use.
    pub fn highest(&self) -> usize {
        self.holders.len()
    }

    pub fn number(&self, id: ObjectId) -> Option<u32> {
        self.by_object.get(id).copied()
    }

    pub fn holder(&self, number: u32) -> Option<ObjectId> {
        *self.holders.get(number.checked_sub(1)? as usize)?
    }

    /// Each object with its number and its generation.
    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, u32, u8)> {
        let numbered = self.holders.iter().zip(1..).zip(&self.generations);
        numbered.filter_map(|((holder, number), &generation)| Some(((*holder)?, number, generation)))
    }
}
