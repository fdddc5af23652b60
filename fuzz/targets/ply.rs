//! Stanford's PLY, as text or binary.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| voxcast_fuzz::read_as(b"ply", bytes));
