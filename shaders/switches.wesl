// The switches that a pass is specialised by. `src/render/switches.rs` sets them.

override PLAIN_TRAVERSAL = false;
override COUNT_STEPS = false;
override SHOW_NORMALS = false;
override SHARED_ORIGIN = false;
override WRITE_NORMALS = false;
override WRITE_OBJECTS = false;
override WRITE_HITS = false;
override WRITE_LINEAR = false;
override FADES_FROM_LIVE = false;
// No pattern changes from frame to frame, as nothing will blend the frames.
override STEADY_PATTERN = false;
// Rays pass through objects that cast no shadows.
override CASTERS_ONLY = false;
// Sight ends at `mesh_depth`.
override ENDS_AT_MESHES = false;
override SEPARATES_LIGHTS = false;
override DRIVER_LIMITS_LOOPS = false;
override LARGE_TILES = false;
// A scene pays only for what it holds.
override HAS_WINDOW = false;
override HAS_LEVELS = false;
override HAS_OBJECTS = false;
// Objects whose voxels are not cubes. A mirror needs no code of its own.
override HAS_STRETCH = false;
override HAS_PRIORITIES = false;
override HAS_BLOCKS = false;
override HAS_TEXTURES = false;
override HAS_CUTOUTS = false;
override HAS_SHAPES = false;
override HAS_GLASS = false;
override HAS_CLOUDS = false;
// Glass, or any surface that is not fully rough.
override HAS_GLOSS = false;
override HAS_EMITTERS = false;
override HAS_LIGHTS = false;
override HAS_GROUND = false;
override HAS_SKY_MAP = false;
