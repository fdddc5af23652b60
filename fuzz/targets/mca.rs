//! Regions of Minecraft worlds, with chunks of every version and compression.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| voxcast_fuzz::read_as(&[], bytes));
