//! One module for each command.

pub mod bake;
pub mod catalog;
pub mod convert;
pub mod generate;
