// What passes tell later passes and the host. `src/render/feedback.rs` owns the buffer.

import package::frame::frame;
import package::switches::DRIVER_LIMITS_LOOPS;

// A ray stops after this many translucent surfaces.
const MAX_SURFACES = 128u;

// Limits that have changed the picture.
const TOO_MANY_SURFACES = 1u;
const LOOPS_CUT_SHORT = 2u;

struct Feedback {
    caps_reached: atomic<u32>,
    // Two words for each slot of glowing bricks: when they were last seen to light something, and whether they are in
    // the tree. Only passes that aim at emitters have any.
    sightings: array<atomic<u32>>,
}

@group(1) @binding(4) var<storage, read_write> feedback: Feedback;

fn report_cap(cap: u32) {
    atomicOr(&feedback.caps_reached, cap);
}

// Once lavapipe's budget of turns is spent, every loop ends after its first. So a pass ends with one that takes two.
fn check_loop_budget() {
    if DRIVER_LIMITS_LOOPS {
        // The compiler must not know the count, or it would unroll the loop.
        let wanted = 2u + (frame.size.x >> 31u);
        var turns = 1u;
        for (var turn = 0u; turn < wanted; turn++) {
            turns *= 3u;
        }
        if turns < 9u {
            report_cap(LOOPS_CUT_SHORT);
        }
    }
}
