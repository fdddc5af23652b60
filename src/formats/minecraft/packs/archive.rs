//! A pack that is a zip file, as the game's jar is.

use std::io::Read;
use std::path::Path;

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, RECOMMENDED_BUFFER_SIZE, ZipArchive, ZipArchiveEntryWayfinder, ZipLocator};

use super::Store;
use super::pack::Listing;
use crate::disk::{self, File};
use crate::formats::error::{Result, damaged, quoted, unsupported};
use crate::formats::limits::{self, Limit};
use crate::lookalike::Lookalike;
use crate::warnings::Warnings;

#[cfg(not(web))]
type Reader = rawzip::FileReader;
#[cfg(web)]
type Reader = File;

#[cfg(web)]
impl rawzip::ReaderAt for File {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> std::io::Result<usize> {
        self.read_from(offset, buffer)
    }
}

pub(super) struct Archive {
    zip: ZipArchive<Reader>,
    paths: Vec<String>,
    entries: Vec<(ZipArchiveEntryWayfinder, CompressionMethod)>,
}

impl Archive {
    pub fn open(path: &Path, warnings: &mut Warnings) -> Result<Self> {
        const ADVICE: &str = "a resource pack is a folder, a zip file or the game's jar";
        // A pipe would never open, and an archive is read from its end.
        if !disk::is_file(path) {
            return Err(unsupported(format_args!("this is not a regular file; {ADVICE}")));
        }
        let mut head = Vec::new();
        File::open(path)?.take(Lookalike::HEAD_BYTES).read_to_end(&mut head)?;
        let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
        let (reader, length) = (Reader::from(File::open(path)?), disk::metadata(path)?.len());
        let zip = ZipLocator::new().locate_in_reader(reader, &mut buffer, length).map_err(|(_, error)| {
            match Lookalike::of_bytes(&head) {
                _ if head.starts_with(b"PK") => damaged(format_args!("the zip archive may be cut short: {error}")),
                Some(lookalike) => unsupported(lookalike.explain(ADVICE)),
                None => unsupported(format_args!("this is no zip archive; {ADVICE}")),
            }
        })?;

        let (mut listing, mut entries, mut visited) = (Listing::new(), Vec::new(), 0);
        let mut records = zip.entries(&mut buffer);
        while let Some(record) = records.next_entry().map_err(damaged)? {
            visited += 1;
            limits::PACK_FILES.check(visited)?;
            // Some of Windows's tools write backslashes.
            let name = String::from_utf8_lossy(record.file_path().as_bytes()).replace('\\', "/");
            if name.starts_with('/') || name.split('/').any(|step| step == "..") {
                warnings.name("files whose paths leave the pack were left out", quoted(&name));
            } else if listing.offer(name.trim_start_matches("./"), record.uncompressed_size_hint())? {
                if record.flags().is_encrypted() {
                    return Err(unsupported("the archive needs a password; unzip it and name its folder"));
                }
                entries.push((record.wayfinder(), record.compression_method()));
            }
        }
        Ok(Self { zip, paths: listing.paths, entries })
    }
}

impl Store for Archive {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    /// The stated size was within the limit when the archive was opened, and no more than that is unpacked.
    fn read(&self, file: usize, _: Limit) -> Result<Vec<u8>> {
        let (place, method) = self.entries[file];
        let entry = self.zip.get_entry(place).map_err(damaged)?;
        let reader: Box<dyn Read> = match method {
            CompressionMethod::STORE => Box::new(entry.reader()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.reader())),
            _ => {
                return Err(unsupported(format_args!("it is packed with {method}, which the game cannot read either")));
            }
        };
        // The game checks no checksum here, and some packs spoil theirs on purpose.
        let (mut bytes, stated) = (Vec::new(), place.uncompressed_size_hint());
        reader.take(stated + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 > stated {
            return Err(damaged(format_args!("it unpacks to more than the {stated} bytes that it states")));
        }
        Ok(bytes)
    }
}
