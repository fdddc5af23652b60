//! The `voxcast` command. Built for a browser it is the viewer alone, which the page starts.

#![deny(unsafe_code)]
#![cfg_attr(web, allow(dead_code, reason = "the viewer shares its modules with the commands"))]

#[cfg(all(web, feature = "viewer"))]
mod browser;
#[cfg(not(web))]
mod command_line;
#[cfg(not(web))]
mod commands;
mod distances;
mod excerpt;
mod input;
mod light;
mod logging;
mod mesh_args;
mod paths;
mod scenery;
#[cfg(not(web))]
mod signals;
mod terminal;
mod values;
#[cfg(not(web))]
mod view_args;
#[cfg(feature = "viewer")]
mod viewer;

#[cfg(not(web))]
fn main() -> std::process::ExitCode {
    command_line::run()
}

#[cfg(web)]
fn main() {}
