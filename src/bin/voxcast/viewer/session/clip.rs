//! Showing only a box of the document. Edits and saves still have all of it.

use voxcast::glam::{DVec3, IVec3};
use voxcast::world::Cutaway;
use voxcast::{CellBox, Scene};

use super::Document;

pub struct Clip {
    /// The box that the sliders span.
    pub range: CellBox,
    pub low: IVec3,
    pub high: IVec3,
    cutaway: Option<Cutaway>,
}

impl Clip {
    /// A side at the end of its range cuts nothing, as the scene may grow past it.
    pub fn cells(&self) -> CellBox {
        let low = IVec3::select(self.low.cmpeq(self.range.min()), IVec3::MIN, self.low);
        CellBox::new(low, IVec3::select(self.high.cmpeq(self.range.max()), IVec3::MAX, self.high))
    }
}

impl Document {
    /// Starts with nothing cut. In an endless world the sliders span the view from `eye`.
    pub fn start_clipping(&mut self, eye: DVec3) {
        let (low, high) = match &self.endless {
            Some(endless) => {
                let reach = f64::from(endless.driver.status().view_distance);
                let (floor, top) = self.scene.bounds().map_or((eye.y, eye.y), |(low, high)| (low.y, high.y));
                ((eye - reach).with_y(floor), (eye + reach).with_y(top))
            }
            None => self.extent.unwrap_or((DVec3::ZERO, DVec3::ONE)),
        };
        let range = CellBox::new(low.floor().as_ivec3(), (high.ceil() - 1.0).as_ivec3());
        self.clip = Some(Clip { range, low: range.min(), high: range.max(), cutaway: None });
    }

    /// Brings what is [shown](Self::shown) up to date.
    pub fn follow_clip(&mut self) {
        if let Some(clip) = &mut self.clip {
            let cells = clip.cells();
            if cells != CellBox::ALL || clip.cutaway.is_some() {
                clip.cutaway.get_or_insert_default().follow(&self.scene, cells);
            }
        }
    }

    /// The scene that is drawn and pointed at. Its objects have the ids of the document's.
    pub fn shown(&self) -> &Scene {
        self.clip.as_ref().and_then(|clip| clip.cutaway.as_ref()).map_or(&self.scene, Cutaway::scene)
    }
}
