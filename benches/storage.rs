//! The storage benchmark.

fn main() {}
