//! The streaming benchmark.

fn main() {}
