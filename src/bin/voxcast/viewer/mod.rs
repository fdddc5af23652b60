//! A viewer and an editor.
//!
//! `session` holds the document and its files, and `app` adds the camera, the tools and input. Neither needs a window
//! or a GPU, and nor do the `panels`. `display` draws an app and its panels on a device. `desktop` puts that in a
//! window, and `page` in a browser.

mod app;
#[cfg(not(web))]
mod desktop;
mod display;
#[cfg(web)]
mod page;
mod panels;
mod restarts;
mod session;
mod surface;
#[cfg(test)]
mod tests;
mod timings;

#[cfg(not(web))]
pub use self::desktop::run;
