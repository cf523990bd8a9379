//! Files by path, for native programs.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Poll;

use super::names::{Selection, borrowed};
use super::parts::Parts;
use super::source::{Source, at_once};
use super::{Contents, npy, npz, read, safetensors};
use crate::error::{Error, ErrorKind, Result, fault, named};

struct OpenFile {
    file: File,
    len: u64,
    /// What stopped the parser, if the system did.
    failure: Option<io::Error>,
}

impl Source for OpenFile {
    fn known_len(&self) -> Option<u64> {
        Some(self.len)
    }

    fn poll_read(&mut self, position: u64, into: &mut [u8]) -> Poll<Result<usize>> {
        let count = self.len.saturating_sub(position).min(into.len() as u64) as usize;
        let outcome = self.file.seek(SeekFrom::Start(position)).and_then(|_| self.file.read_exact(&mut into[..count]));
        self.failure = outcome.err();
        Poll::Ready(if self.failure.is_none() { Ok(count) } else { Err(fault!(Format, "the file cannot be read")) })
    }
}

fn to_io_error(error: Error) -> io::Error {
    let kind = match error.kind() {
        ErrorKind::Format => io::ErrorKind::InvalidData,
        ErrorKind::Memory => io::ErrorKind::OutOfMemory,
        _ => io::ErrorKind::InvalidInput,
    };
    io::Error::new(kind, error)
}

fn load_selection(path: &Path, selection: Selection) -> io::Result<Contents> {
    let file = File::open(path)?;
    let mut source = OpenFile { len: file.metadata()?.len(), file, failure: None };
    let contents = named("load", || at_once(read(&mut source, None, selection)));
    contents.map_err(|error| source.failure.unwrap_or_else(|| to_io_error(error)))
}

/// Reads a file straight into the memory of its arrays. The content tells the format.
///
/// A fault that is not the system's comes as an [`Error`] inside the [`io::Error`].
pub fn load(path: impl AsRef<Path>) -> io::Result<Contents> {
    load_selection(path.as_ref(), Selection::ALL)
}

/// As [`load`], for only the named arrays of an `.npz` or safetensors file. The others may have any dtype.
pub fn load_only(path: impl AsRef<Path>, names: &[&str]) -> io::Result<Contents> {
    load_selection(path.as_ref(), Selection(Some(names)))
}

/// Writes a file in the format that its extension names: `.npy`, `.npz` (stored) or `.safetensors`.
///
/// The bytes go to a temporary file that is then renamed, so an old file survives a failed write.
pub fn save(path: impl AsRef<Path>, contents: &Contents) -> io::Result<()> {
    let path = path.as_ref();
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let parts = named("save", || match (extension.to_str(), contents) {
        (Some("npy"), Contents::Array(array)) => npy::write(array),
        (Some("npz"), Contents::Named(arrays)) => npz::write(&borrowed(arrays)?, false),
        (Some("safetensors"), Contents::Named(arrays)) => safetensors::write(&borrowed(arrays)?, &[]),
        (_, Contents::Array(_)) => Err(fault!(Argument, "one array goes in a .npy file, not {}", path.display())),
        _ => Err(fault!(Argument, "named arrays go in an .npz or .safetensors file, not {}", path.display())),
    });
    // A link keeps pointing at the file.
    replace(&fs::canonicalize(path).unwrap_or_else(|_| path.into()), &parts.map_err(to_io_error)?)
}

fn replace(path: &Path, parts: &Parts) -> io::Result<()> {
    static SAVES: AtomicU64 = AtomicU64::new(0);
    let (temporary, file) = loop {
        let name = format!(".ndlane-{}-{}.tmp", std::process::id(), SAVES.fetch_add(1, Ordering::Relaxed));
        let temporary = path.with_file_name(name);
        match File::create_new(&temporary) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => break (temporary, file?),
        }
    };
    let write = || {
        if let Ok(old) = fs::metadata(path) {
            file.set_permissions(old.permissions())?;
        }
        let mut writer = BufWriter::new(file);
        parts.iter().try_for_each(|part| writer.write_all(part))?;
        writer.into_inner()?.sync_all()
    };
    write().and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| drop(fs::remove_file(&temporary)))
}
