//! One module for each command.

pub mod bake;
pub mod bench;
pub mod catalog;
pub mod convert;
pub mod generate;
pub mod info;
pub mod render;
