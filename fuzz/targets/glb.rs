//! Binary glTF.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| voxcast_fuzz::read_as(b"glTF\x02\0\0\0", bytes));
