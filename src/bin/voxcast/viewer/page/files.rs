//! The user's files in, and downloads out. No byte of either leaves the machine.

use std::io;

use web_sys::js_sys::Uint8Array;
use web_sys::{Blob, FileReaderSync};
use web_time::Instant;

use crate::browser::Message;
use crate::terminal;
use crate::viewer::session::{Recovery, file_name};

/// A file that stays with the browser, which reads the parts that are asked for.
pub struct BlobContents(pub Blob);

impl voxcast::disk::Contents for BlobContents {
    fn length(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let part = self.0.slice_with_f64_and_f64(offset as f64, (offset + buffer.len() as u64) as f64);
        let bytes =
            part.and_then(|part| FileReaderSync::new()?.read_as_array_buffer(&part)).map(|it| Uint8Array::new(&it));
        let whole = bytes.ok().filter(|bytes| bytes.length() as usize == buffer.len());
        let unreadable = || io::Error::other("the browser cannot read it; if it has changed, open it again");
        whole.map(|bytes| bytes.copy_to(buffer)).ok_or_else(unreadable)
    }
}

pub fn offer_downloads() {
    for (path, bytes) in voxcast::disk::take_written() {
        Message::Download { name: &file_name(&path) }.send_with(&bytes);
    }
}

/// Hands the page the unsaved edits if that is due, and tells when it next is.
pub fn autosave(recovery: &Recovery) -> Option<Instant> {
    recovery.autosave_by(|unsaved| {
        let mut bytes = Vec::new();
        match unsaved.world.write(&mut bytes) {
            Ok(()) => Message::Autosave { name: &format!("{}-rescued.vxc", unsaved.origin.stem) }.send_with(&bytes),
            Err(error) => terminal::warn(format_args!("edits are not being autosaved: {error}")),
        }
    })
}
