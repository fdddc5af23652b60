//! Checksums and compression would stop nearly every mutation of a save, so the fuzzer works on an open form:
//! the length of one page's contents, those contents, and a directory with marks for that page's length and checksum.

use voxcast::formats::vxc;

const LENGTH_MARK: [u8; 4] = *b"LEN!";
const CHECKSUM_MARK: [u8; 4] = *b"CRC!";
const HEADER_BYTES: usize = 16;
const TRAILER_BYTES: usize = 24;

/// The CRC-32 that saves and patches use.
pub fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

fn length(bytes: &[u8]) -> [u8; 4] {
    (bytes.len() as u32).to_le_bytes()
}

fn replace(bytes: &mut [u8], old: [u8; 4], new: [u8; 4]) -> Option<usize> {
    let at = bytes.windows(4).position(|word| word == old)?;
    bytes[at..at + 4].copy_from_slice(&new);
    Some(at)
}

/// Compresses, and pads with a skippable frame so that no limit on expansion gets in the way.
fn frame(contents: &[u8]) -> Vec<u8> {
    let padding = [0x184D_2A50_u32, 2048].map(u32::to_le_bytes);
    [&zstd::bulk::compress(contents, 1).unwrap(), padding.as_flattened(), &[0; 2048]].concat()
}

/// Makes a save of any bytes in the open form.
pub fn seal(open: &[u8]) -> Vec<u8> {
    let (page_length, rest) = open.split_first_chunk().unwrap_or((&[0; 2], &[]));
    let (page, directory) = rest.split_at(rest.len().min(u16::from_le_bytes(*page_length).into()));
    let (page, mut directory) = (frame(page), directory.to_vec());
    replace(&mut directory, LENGTH_MARK, length(&page));
    replace(&mut directory, CHECKSUM_MARK, checksum(&page));

    let (header, stored) = ([&vxc::MAGIC[..], &vxc::VERSION.to_le_bytes()].concat(), frame(&directory));
    let offset = ((HEADER_BYTES + page.len()) as u64).to_le_bytes();
    let trailer = [&offset[..], &length(&stored), &length(&directory), &checksum(&stored)].concat();
    [&header[..], &checksum(&header), &page, &stored, &trailer, &checksum(&trailer)].concat()
}

/// The open form of a valid save that has one page.
pub fn unseal(save: &[u8]) -> Vec<u8> {
    let (body, trailer) = save.split_last_chunk::<TRAILER_BYTES>().unwrap();
    let offset = u64::from_le_bytes(*trailer.first_chunk().unwrap()) as usize;
    let stored = &body[HEADER_BYTES..offset];
    let [page, mut directory] = [stored, &body[offset..]].map(|frame| zstd::decode_all(frame).unwrap());
    // It is sealed as the newest version, whose directory starts with a list of sections.
    if save[vxc::MAGIC.len()] == 1 {
        directory.splice(..0, [0; 4]);
    }
    let at = replace(&mut directory, checksum(stored), CHECKSUM_MARK).unwrap();
    directory[at - 8..at - 4].copy_from_slice(&LENGTH_MARK);
    [&(page.len() as u16).to_le_bytes(), &page[..], &directory].concat()
}
