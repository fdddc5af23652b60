// The scene's small tables, which share one buffer. `src/gpu/tables.rs` lays it out.

// A material, an element of a shape, a placement, a grid or a node of the tree of objects.
alias Block = array<vec4u, 4>;

@group(0) @binding(4) var<storage, read> tables: array<Block>;
