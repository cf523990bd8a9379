//! Tells a file's format from its first bytes.

use super::npy::MAGIC;
use super::source::{Reader, Source};
use crate::error::{Result, ensure, fault};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileFormat {
    Npy,
    Npz,
    Safetensors,
}

impl FileFormat {
    fn title(self) -> &'static str {
        match self {
            Self::Npy => "a .npy file",
            Self::Npz => "an .npz archive",
            Self::Safetensors => "a safetensors file",
        }
    }
}

/// What people get in place of the file that they meant, by how it starts in lower case.
const STRANGERS: [(&[u8], &str); 11] = [
    (b"<?xml", "an XML document"),
    (b"<", "an HTML page"),
    (b"version https://git-lfs", "a Git LFS pointer"),
    (b"{\"", "JSON text"),
    (b"\x1f\x8b", "gzip data"),
    (b"\x80\x02", "a Python pickle"),
    (b"\x80\x03", "a Python pickle"),
    (b"\x80\x04", "a Python pickle"),
    (b"\x80\x05", "a Python pickle"),
    (b"\x89hdf", "an HDF5 file"),
    (b"gguf", "a GGUF file"),
];

fn recognise(lead: &[u8]) -> Option<FileFormat> {
    match lead {
        // First, as the length that leads a safetensors file can spell anything.
        [_, _, _, _, 0, 0, 0, 0, rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => {
            Some(FileFormat::Safetensors)
        }
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(FileFormat::Npz),
        _ => lead.starts_with(MAGIC).then_some(FileFormat::Npy),
    }
}

fn stranger(lead: &[u8]) -> Option<&'static str> {
    let text = lead.strip_prefix(b"\xef\xbb\xbf").unwrap_or(lead).trim_ascii_start();
    let opens = |start: &[u8]| text.get(..start.len()).is_some_and(|text| text.eq_ignore_ascii_case(start));
    STRANGERS.iter().find(|(start, _)| opens(start)).map(|&(_, title)| title)
}

/// The format of the file, which must be the `expected` one if that is given.
pub(super) async fn format_of(source: &mut dyn Source, expected: Option<FileFormat>) -> Result<FileFormat> {
    let mut lead = [0; 256];
    let len = Reader::new(source).read_up_to(&mut lead).await?;
    judge(&lead[..len], expected)
}

fn judge(lead: &[u8], expected: Option<FileFormat>) -> Result<FileFormat> {
    ensure!(!lead.is_empty(), Format, "the file is empty");
    ensure!(lead.len() >= 10, Format, "the file is truncated: it has only {} bytes", lead.len());
    let wanted = expected.map_or("a .npy, .npz or safetensors file", FileFormat::title);
    let format = match (recognise(lead), stranger(lead)) {
        (Some(format), _) => format,
        (None, Some(title)) => return Err(fault!(Format, "this is {title}, not {wanted}")),
        // Its parser says what is wrong with the length or the header.
        (None, None) if lead[8] == b'{' || lead[4..8] == [0; 4] && expected == Some(FileFormat::Safetensors) => {
            FileFormat::Safetensors
        }
        (None, None) => {
            let start = u64::from_be_bytes(std::array::from_fn(|index| lead[index]));
            return Err(fault!(Format, "this is not {wanted}: it starts with the bytes {start:016x}"));
        }
    };
    ensure!(expected.is_none_or(|expected| expected == format), Format, "this is {}, not {wanted}", format.title());
    Ok(format)
}
