//! Every traversal, loaded with one scene.

use bytemuck::Zeroable;
use rayon::prelude::*;
use voxcast::bench::{self, BenchView, Contender};
use voxcast::glam::UVec2;
use voxcast::render::{GpuHit, Picture, Traversal};
use voxcast::{Frame, Gpu, Headless, Mode, View};

use crate::report::{Row, Time};
#[cfg(feature = "roxlap")]
use crate::roxlap::Roxlap;
use crate::subjects::Subject;
use crate::tree::Tree;
use crate::truth::{CHECKED_RAYS, Sight, Truth};
use crate::{Result, bounces, buffers};

const TRAVERSALS: [Traversal; 2] = [Traversal::Leap, Traversal::Plain];

pub struct Field<'a> {
    subject: &'a Subject,
    voxcast: Headless,
    tree: Tree,
    #[cfg(feature = "roxlap")]
    roxlap: Option<Roxlap>,
}

impl<'a> Field<'a> {
    pub fn new(gpu: &Gpu, subject: &'a Subject) -> Result<Self> {
        let tree = Tree::new(gpu, &subject.grid, subject.bounds)?;
        let mut voxcast = Headless::new(gpu);
        voxcast.update(&subject.grid.clone().into())?;
        Ok(Self {
            subject,
            voxcast,
            tree,
            #[cfg(feature = "roxlap")]
            roxlap: Roxlap::new(gpu, subject)
                .inspect_err(|cause| eprintln!("warning: roxlap sits out {:?}: {cause}", subject.name))
                .ok(),
        })
    }

    /// Races one ray through each pixel. What is checked is the last frame that was timed.
    pub fn race_pixels(&self, view: &BenchView, size: UVec2) -> Result<Vec<Row>> {
        let (gpu, resident) = (self.voxcast.gpu(), self.voxcast.resident());
        let mut targets = self.entrants().map(|_| View::new(&gpu.device, size)).collect::<Result<Vec<_>, _>>()?;
        let (own_targets, tree_target) = targets.split_at_mut(TRAVERSALS.len());
        let own = TRAVERSALS.into_iter().zip(own_targets).map(|(traversal, target)| -> Contender {
            let frame = Frame::new(view.camera).with_mode(Mode::Albedo).with_traversal(traversal);
            Box::new(move |encoder| {
                target.restart();
                gpu.renderer.render(encoder, resident, target, &frame).map(drop)
            })
        });
        let tree = self.tree.draw(&view.camera, &tree_target[0]);
        let timings = bench::race(gpu, &mut Vec::from_iter(own.chain([tree])))?;

        let (rays, pixels) = (view.camera.rays(size), bench::sample_pixels(size, CHECKED_RAYS));
        let samples =
            pixels.par_iter().map(|&pixel| ((pixel.y * size.x + pixel.x) as usize, rays.through_pixel(pixel)));
        let truth = Truth::new(&self.subject.grid, samples);
        let row = |entrant, time, color: &[[u8; 4]], depth: &[f32]| {
            let mismatch = truth.mismatch(|index| Sight::new(color[index], depth[index]));
            self.row(view, size, size.element_product(), entrant, time, mismatch)
        };
        let mut rows = Vec::new();
        for ((entrant, timing), target) in self.entrants().zip(timings).zip(&targets) {
            let Picture { color, depth, .. } = gpu.read_picture(target)?;
            rows.push(row(entrant, timing.into(), &color, &depth));
        }
        #[cfg(feature = "roxlap")]
        if let Some(roxlap) = &self.roxlap {
            let shot = roxlap.shoot(&view.camera, size)?;
            rows.push(row(("roxlap", roxlap.gpu_bytes()), shot.time, &shot.color, &shot.depth));
        }
        Ok(rows)
    }

    /// Races one diffuse bounce from each pixel that sees a surface. roxlap takes no buffer of rays.
    pub fn race_bounces(&self, view: &BenchView, size: UVec2) -> Result<Vec<Row>> {
        let (gpu, resident) = (self.voxcast.gpu(), self.voxcast.resident());
        let records = bounces::from_view(&self.voxcast, view.camera, size)?;
        if records.is_empty() {
            eprintln!("warning: the view {:?} of {:?} sees no surface to bounce from", view.name, view.scene);
            return Ok(Vec::new());
        }
        let (rays, count) = (&buffers::storage(gpu, "the bounce rays", &records)?, records.len() as u32);
        let blank = vec![GpuHit::zeroed(); records.len()];
        let targets = self.entrants().map(|_| buffers::storage(gpu, "the hits", &blank)).collect::<Result<Vec<_>>>()?;
        let own = TRAVERSALS.into_iter().zip(&targets).map(|(traversal, hits)| -> Contender {
            Box::new(move |encoder| gpu.renderer.cast_rays(encoder, resident, rays, hits, count, traversal))
        });
        let tree = self.tree.cast(rays, &targets[TRAVERSALS.len()], count);
        let timings = bench::race(gpu, &mut Vec::from_iter(own.chain([tree])))?;

        let samples = records.par_iter().enumerate().step_by(records.len().div_ceil(CHECKED_RAYS));
        let truth = Truth::new(&self.subject.grid, samples.map(|(index, record)| (index, bounces::exact(record))));
        let mut rows = Vec::new();
        for ((entrant, timing), target) in self.entrants().zip(timings).zip(&targets) {
            let hits: Vec<GpuHit> = gpu.read_buffer(target)?;
            let mismatch = truth.mismatch(|index| Sight::new(hits[index].color, hits[index].distance));
            rows.push(self.row(view, size, count, entrant, timing.into(), mismatch));
        }
        Ok(rows)
    }

    /// The name and the bytes on the device of each traversal in a race, in order.
    fn entrants(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let bytes = self.voxcast.resident().gpu_bytes();
        [("leap", bytes), ("plain", bytes), ("64-tree", self.tree.gpu_bytes())].into_iter()
    }

    fn row(
        &self,
        view: &BenchView,
        size: UVec2,
        rays: u32,
        entrant: (&'static str, u64),
        time: Time,
        mismatch_fraction: f64,
    ) -> Row {
        let ((traversal, gpu_bytes), world_side) = (entrant, self.subject.bounds.size().max_element());
        let (scene, view) = (view.scene.clone(), view.name.clone());
        Row { scene, view, world_side, size, rays, traversal, time, mismatch_fraction, gpu_bytes }
    }
}
