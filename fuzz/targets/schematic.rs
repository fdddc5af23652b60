//! MCEdit's and old WorldEdit's schematics.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| voxcast_fuzz::read_as(&[], bytes));
