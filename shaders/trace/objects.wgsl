// Placed grids, and the tree that finds those along a ray. `src/gpu/objects.rs` writes the blocks.

// Blocks of four vectors, each a placement, a grid or a node. Object n has block n.
@group(0) @binding(7) var<storage, read> blocks: array<array<vec4u, 4>>;

// The largest grid whose cells are the scene's own. It is described in `frame`, and is not in the tree.
const MAIN_OBJECT = 0u;
const NO_OBJECT = 0xffffffffu;
const LEAF = 0x80000000u;

// A ray in the scene. Its origin is a whole cell and an offset, so it is as exact far out as near the middle.
struct Ray {
    cell: vec3i,
    offset: vec3f,
    direction: vec3f,
    // The pixel's width at the origin, and what it gains for each unit of `t`.
    footprint: vec2f,
    // A ray that leaves an object keeps its exact origin there, so it cannot hit the face that it starts on.
    object: u32,
    object_cell: vec3i,
    object_offset: vec3f,
}

fn is_placed(object: u32) -> bool {
    return HAS_OBJECTS && object != MAIN_OBJECT;
}

fn grid_of(object: u32) -> Grid {
    if !is_placed(object) {
        return frame.main_grid;
    }
    let words = blocks[blocks[object][3].w];
    let cells = array(bitcast<vec3i>(words[0].xyz), bitcast<vec3i>(words[1].xyz), bitcast<vec3i>(words[2].xyz));
    return Grid(cells[0], words[0].w, cells[1], words[1].w, cells[2], words[2].w, words[3].xyz, 1u);
}

// Columns are the grid's axes in the scene, divided by the size of a voxel. A vector on its left enters the grid.
fn axes_of(object: u32) -> mat3x3f {
    let words = blocks[object];
    return mat3x3(bitcast<vec3f>(words[0].xyz), bitcast<vec3f>(words[1].xyz), bitcast<vec3f>(words[2].xyz));
}

// The number of the object's cells in one unit of the scene.
fn cells_per_unit(object: u32) -> f32 {
    if !is_placed(object) {
        return 1.0;
    }
    return length(axes_of(object)[0]);
}

fn direction_to_scene(object: u32, direction: vec3f) -> vec3f {
    if !is_placed(object) {
        return direction;
    }
    return axes_of(object) * direction / cells_per_unit(object);
}

fn ray_in_object(ray: Ray, object: u32, grid: Grid) -> GridRay {
    if !is_placed(object) {
        return GridRay(ray.cell - frame.main_corner, ray.offset, ray.direction);
    }
    let axes = axes_of(object);
    if object == ray.object {
        return GridRay(ray.object_cell, ray.object_offset, ray.direction * axes);
    }
    let words = blocks[object];
    // Whole cells and offsets are turned apart, so that a grid that is only shifted stays exact.
    let far_part = vec3f(ray.cell - bitcast<vec3i>(words[3].xyz)) * axes;
    let near_part = fract(far_part) + (ray.offset - bitcast<vec3f>(vec3(words[0].w, words[1].w, words[2].w))) * axes;
    let pivot = (grid.low + grid.high) >> vec3(1u);
    let cell = pivot + vec3i(floor(far_part)) + vec3i(floor(near_part));
    return GridRay(cell, min(fract(near_part), vec3(BELOW_ONE)), ray.direction * axes);
}

// A search of the tree that hands out one object at a time, nearer boxes first.
struct Search {
    origin: vec3f,
    inverse: vec3f,
    depth: u32,
}

var<private> search_stack: array<u32, 33>;

fn begin_search(ray: Ray) -> Search {
    let direction = select(ray.direction, vec3(LEAST_HEADING), abs(ray.direction) < vec3(LEAST_HEADING));
    search_stack[0] = 0u;
    return Search(vec3f(ray.cell - frame.tree_anchor) + ray.offset, 1.0 / direction, 1u);
}

// When the ray enters a child's box, or `FAR` if it does not before `t_max`.
fn time_to_child(search: Search, center: vec4u, reach: vec4u, t_max: f32) -> f32 {
    let middle = (bitcast<vec3f>(center.xyz) - search.origin) * search.inverse;
    let enter = max(greatest(fma(bitcast<vec3f>(reach.xyz), -abs(search.inverse), middle)), 0.0);
    let leave = min(least(fma(bitcast<vec3f>(reach.xyz), abs(search.inverse), middle)), t_max);
    // The factor covers the rounding of the times.
    return select(FAR, enter, enter <= leave * 1.000001 && (reach.w & frame.layers) != 0u);
}

fn next_object(search: ptr<function, Search>, t_max: f32) -> u32 {
    if (*search).depth == 0u {
        return NO_OBJECT;
    }
    (*search).depth -= 1u;
    var child = search_stack[(*search).depth];
    while child < LEAF {
        let node = blocks[frame.tree_root + child];
        let first = time_to_child(*search, node[0], node[1], t_max);
        let second = time_to_child(*search, node[2], node[3], t_max);
        let nearer_first = select(vec2(node[2].w, node[0].w), vec2(node[0].w, node[2].w), first <= second);
        child = nearer_first.x;
        if max(first, second) < FAR {
            search_stack[(*search).depth] = nearer_first.y;
            (*search).depth += 1u;
        } else if min(first, second) == FAR {
            child = NO_OBJECT;
            if (*search).depth > 0u {
                (*search).depth -= 1u;
                child = search_stack[(*search).depth];
            }
        }
        if COUNT_STEPS {
            steps_taken += 1u;
        }
    }
    return select(child & ~LEAF, NO_OBJECT, child == NO_OBJECT);
}
