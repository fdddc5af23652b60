//! The options that say how far is seen.

use voxcast::glam::DVec3;
use voxcast::gpu::Focus;
use voxcast::stream::Settings;

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Distances {
    /// Load a Minecraft world, an endless save or the built-in world this far round the eye, from 1 to 8192 [default with --horizon: 1024]
    #[arg(long, value_name = "CELLS")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Settings::MAX_VIEW_DISTANCE)))]
    pub view_distance: Option<u32>,
    /// Go on past the view distance with coarser voxels, this far, from 0 to 262144. At 0 nothing is drawn past it
    #[arg(long, value_name = "CELLS")]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=i64::from(Settings::MAX_HORIZON)))]
    pub horizon: Option<u32>,
}

impl Distances {
    const VIEW_DISTANCE: u32 = 1024;
    /// Enough for the built-in world at the furthest view distance.
    const MEMORY_BUDGET: u64 = 5 << 30;

    /// How an endless world is streamed, if either option is given.
    pub fn settings(self) -> Option<Settings> {
        let view_distance = self.view_distance.or(self.horizon.map(|_| Self::VIEW_DISTANCE))?;
        Some(
            Settings::new()
                .view_distance(view_distance)
                .horizon(self.horizon.unwrap_or(0))
                .memory_budget(Self::MEMORY_BUDGET),
        )
    }

    /// How far anything is drawn, if there is a horizon.
    pub fn reach(self) -> Option<u32> {
        self.horizon.map(|horizon| horizon.max(self.view_distance.unwrap_or(Self::VIEW_DISTANCE)))
    }

    /// Where a scene that is not endless is exact.
    pub fn focus(self, eye: DVec3) -> Focus {
        let view_distance = self.view_distance.unwrap_or(Self::VIEW_DISTANCE);
        self.reach().map_or(Focus::new(eye), |horizon| Focus::new(eye).with_horizon(view_distance, horizon))
    }
}
