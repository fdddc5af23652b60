//! The terrain benchmark.

fn main() {}
