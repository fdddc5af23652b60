//! Zip archives.

use std::io::Write;

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

/// Every other file is deflated. `stated` may give a file another size than its true one.
pub fn archive(files: &[(String, Vec<u8>)], stated: impl Fn(&str) -> Option<u32>) -> Vec<u8> {
    let (mut bytes, mut directory) = (Vec::new(), Vec::new());
    for (index, (name, content)) in files.iter().enumerate() {
        let mut deflater = DeflateEncoder::new(Vec::new(), Compression::fast());
        deflater.write_all(content).unwrap();
        let (method, packed) = if index % 2 == 0 { (8, deflater.finish().unwrap()) } else { (0, content.clone()) };
        let mut crc = Crc::new();
        crc.update(content);
        let sizes = [crc.sum(), packed.len() as u32, stated(name).unwrap_or(content.len() as u32)];
        let name_length = (name.len() as u16).to_le_bytes();
        let header: &[&[u8]] =
            &[&[20, 0, 0, 0, method, 0, 0, 0, 33, 0], &sizes.map(u32::to_le_bytes).concat(), &name_length, &[0, 0]];
        let (header, offset) = (header.concat(), (bytes.len() as u32).to_le_bytes());
        directory.extend([b"PK\x01\x02\x14\x00", &header[..], &[0; 10], &offset, name.as_bytes()].concat());
        bytes.extend([b"PK\x03\x04", &header[..], name.as_bytes(), &packed].concat());
    }
    let count = (files.len() as u16).to_le_bytes();
    let place = [directory.len(), bytes.len()].map(|number| (number as u32).to_le_bytes()).concat();
    [&bytes[..], &directory, b"PK\x05\x06\0\0\0\0", &count, &count, &place, &[0, 0]].concat()
}
