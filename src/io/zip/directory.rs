//! The central directory, which alone is trusted for sizes and CRCs. So data descriptors need no reading.

use super::{CENTRAL_HEADER, END, END_64, END_64_LOCATOR, IN_ZIP64, ZIP64_FIELD, field};
use crate::buffer::{try_extend, try_push};
use crate::error::{Error, Result, ensure, fault};
use crate::io::names::sorted_indices;
use crate::io::source::{Reader, Source};

const CENTRAL_HEADER_LEN: usize = 46;
const END_LEN: usize = 22;
const END_64_LEN: usize = 56;
const LOCATOR_LEN: usize = 20;
const MAX_COMMENT: usize = 0xffff;

/// The upper half of code page 437, in which names are that are not UTF-8.
const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

/// A member as the directory lists it.
pub(in crate::io) struct Entry {
    pub name: String,
    pub is_replaced: bool,
    pub(super) flags: u64,
    pub(super) method: u64,
    pub(super) crc: u32,
    pub(super) size: u64,
    pub(super) packed_size: u64,
    /// Where its local header starts.
    pub(super) start: u64,
    /// Where the next member, or the directory, starts. Members that shared data could multiply it without bound.
    pub(super) limit: u64,
}

#[inline(never)]
fn damaged() -> Error {
    fault!(Format, "the directory of the ZIP archive is damaged")
}

pub(in crate::io) async fn read_directory(source: &mut dyn Source) -> Result<Vec<Entry>> {
    let mut reader = Reader::new(source);
    let (start, len, count) = locate(&mut reader).await?;
    reader.position = start;
    parse(&reader.read_vec(len, &"the directory").await?, start, count)
}

/// The start of the directory, its length, and the count of its entries.
async fn locate(reader: &mut Reader<'_>) -> Result<(u64, u64, u64)> {
    let file_len = reader.file_len().await;
    let tail_start = file_len.saturating_sub((LOCATOR_LEN + END_LEN + MAX_COMMENT) as u64);
    reader.position = tail_start;
    let tail = reader.read_vec(file_len - tail_start, &"the end record").await?;
    let is_end = |(start, record): &(usize, &[u8])| {
        field(record, 0, 4) == END && start + END_LEN + field(record, 20, 2) as usize <= tail.len()
    };
    let found = tail.windows(END_LEN).enumerate().rfind(is_end);
    let (end_start, end) = found.ok_or_else(|| fault!(Format, "the ZIP archive is truncated: it has no end record"))?;
    ensure!(matches!(field(end, 4, 2), 0 | 0xffff), Format, "the ZIP archive is split over several files");

    let locator = tail[..end_start].last_chunk::<LOCATOR_LEN>().filter(|record| field(*record, 0, 4) == END_64_LOCATOR);
    let (start, len, count) = if let Some(locator) = locator {
        let mut end = [0; END_64_LEN];
        reader.position = field(locator, 8, 8).min(file_len);
        reader.read_exact(&mut end, &"the ZIP64 end record").await?;
        if field(&end, 0, 4) != END_64 {
            return Err(damaged());
        }
        (field(&end, 48, 8), field(&end, 40, 8), field(&end, 32, 8))
    } else {
        (field(end, 16, 4), field(end, 12, 4), field(end, 10, 2))
    };
    if start.saturating_add(len) > tail_start + end_start as u64 { Err(damaged()) } else { Ok((start, len, count)) }
}

fn parse(mut directory: &[u8], directory_start: u64, count: u64) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    while !directory.is_empty() {
        try_push(&mut entries, parse_entry(&mut directory)?)?;
    }
    // Writers without ZIP64 let the count wrap or stick at its largest value.
    if entries.len() as u64 != count && (entries.len() <= 0xffff || count > 0xffff) {
        return Err(damaged());
    }
    let mut limit = directory_start;
    let by_start = sorted_indices(entries.len(), &|left, right| entries[left].start.cmp(&entries[right].start))?;
    for index in by_start.into_iter().rev() {
        let entry = &mut entries[index];
        ensure!(entry.start < limit, Format, "members of the ZIP archive overlap, or lie outside it");
        entry.limit = std::mem::replace(&mut limit, entry.start);
    }
    Ok(entries)
}

#[inline(never)]
fn take<'a>(bytes: &mut &'a [u8], len: u64) -> Result<&'a [u8]> {
    bytes.split_off(..len as usize).ok_or_else(damaged)
}

fn parse_entry(directory: &mut &[u8]) -> Result<Entry> {
    let header = take(directory, CENTRAL_HEADER_LEN as u64)?;
    if field(header, 0, 4) != CENTRAL_HEADER {
        return Err(damaged());
    }
    let name = decode_name(take(directory, field(header, 28, 2))?)?;
    let mut zip64 = zip64_field(take(directory, field(header, 30, 2))?)?;
    let _comment = take(directory, field(header, 32, 2))?;
    let mut wide = |start| match field(header, start, 4) {
        IN_ZIP64 => take(&mut zip64, 8).map(|value| field(value, 0, 8)),
        value => Ok(value),
    };
    let (size, packed_size, start) = (wide(24)?, wide(20)?, wide(42)?);
    let (flags, method, crc) = (field(header, 8, 2), field(header, 10, 2), field(header, 16, 4) as u32);
    Ok(Entry { name, is_replaced: false, flags, method, crc, size, packed_size, start, limit: 0 })
}

fn zip64_field(mut extra: &[u8]) -> Result<&[u8]> {
    while let Some(header) = extra.split_off(..4) {
        let content = take(&mut extra, field(header, 2, 2))?;
        if field(header, 0, 2) == ZIP64_FIELD {
            return Ok(content);
        }
    }
    Ok(&[])
}

/// The UTF-8 flag is not asked for, as the `zip` commands of Linux and macOS may write UTF-8 without it.
pub(super) fn decode_name(bytes: &[u8]) -> Result<String> {
    let mut name = Vec::new();
    if str::from_utf8(bytes).is_ok() {
        try_extend(&mut name, bytes)?;
    } else {
        for &byte in bytes {
            let upper = byte.checked_sub(128).and_then(|index| CP437.chars().nth(index.into()));
            try_extend(&mut name, upper.unwrap_or(byte.into()).encode_utf8(&mut [0; 4]).as_bytes())?;
        }
    }
    String::from_utf8(name).map_err(|_| damaged())
}
