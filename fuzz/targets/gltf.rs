//! glTF as JSON, with its buffers inside it.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| voxcast_fuzz::read_as(b"{", bytes));
