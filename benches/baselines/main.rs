//! voxcast against other traversals.

fn main() {}
