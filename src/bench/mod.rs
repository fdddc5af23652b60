//! Timing GPU work fairly, and checking that it is right. `voxcast bench` and `cargo bench` are built on this, and
//! a traversal of your own can race in the same way.

mod agreement;
mod marker;
mod race;
mod views;

pub use agreement::{mismatch_fraction, sample_pixels};
pub use race::{Contender, Timer, Timing, race};
pub use views::{BenchView, ViewsError, parse_flight};
