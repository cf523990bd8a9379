//! Writes an archive with the records that `numpy.savez` gives it.

use super::checksum::Checksum;
use super::deflate::Deflater;
use super::{
    CENTRAL_HEADER, DEFLATED, END, END_64, END_64_LOCATOR, IN_ZIP64, LOCAL_HEADER, STORED, UTF8_FLAG, ZIP64_FIELD,
};
use crate::buffer::try_extend;
use crate::error::{Result, ensure};
use crate::io::parts::Parts;

/// Version 4.5 of the format, which brought ZIP64.
const VERSION: u64 = 45;
const MADE_ON_UNIX: u64 = 3 << 8;
const OWNER_READS_AND_WRITES: u64 = 0o600 << 16;
/// 1 January 1980 at midnight, so that the same arrays give the same file.
const TIME_AND_DATE: u64 = 0x21 << 16;
/// Larger sizes and offsets go to ZIP64 records, as some readers take the 32-bit fields for signed.
const MAX_NARROW: u64 = i32::MAX as u64;
const MAX_SHORT: u64 = 0xffff;

/// Appends each value as a little-endian number of so many bytes.
#[inline(never)]
fn put_fields(record: &mut Vec<u8>, fields: &[(u64, usize)]) -> Result<()> {
    fields.iter().try_for_each(|&(value, width)| try_extend(record, &value.to_le_bytes()[..width]))
}

#[inline(never)]
fn put_zip64_field(record: &mut Vec<u8>, values: &[u64]) -> Result<()> {
    if !values.is_empty() {
        put_fields(record, &[(ZIP64_FIELD, 2), (values.len() as u64 * 8, 2)])?;
    }
    values.iter().try_for_each(|value| try_extend(record, &value.to_le_bytes()))
}

pub(in crate::io) struct Writer {
    deflater: Option<Deflater>,
    file: Parts,
    directory: Vec<u8>,
    count: u64,
}

impl Writer {
    pub fn new(compress: bool) -> Self {
        Self { deflater: compress.then(Deflater::default), file: Parts::default(), directory: Vec::new(), count: 0 }
    }

    pub fn add(&mut self, [stem, suffix]: [&str; 2], content: Parts) -> Result<()> {
        let name_len = (stem.len() + suffix.len()) as u64;
        ensure!(name_len <= MAX_SHORT, Argument, "a name in a ZIP archive has at most {MAX_SHORT} bytes");
        ensure!(stem.bytes().all(|byte| byte != 0), Argument, "a name in a ZIP archive has no NUL character");
        let name = [stem, suffix].concat();
        let mut crc = Checksum::default();
        content.iter().for_each(|part| crc.update(part));
        let size = content.len();
        let (method, packed) = match &mut self.deflater {
            Some(deflater) => (DEFLATED, deflater.pack(&content)?),
            None => (STORED, content),
        };
        let flags = if name.is_ascii() { 0 } else { UTF8_FLAG };
        let shared = [(VERSION, 2), (flags, 2), (method, 2), (TIME_AND_DATE, 4), (crc.0.into(), 4)];
        let (packed_size, start) = (packed.len(), self.file.len());

        let mut local = Vec::new();
        put_fields(&mut local, &[(LOCAL_HEADER, 4)])?;
        put_fields(&mut local, &shared)?;
        put_fields(&mut local, &[(IN_ZIP64, 4), (IN_ZIP64, 4), (name_len, 2), (20, 2)])?;
        try_extend(&mut local, name.as_bytes())?;
        put_zip64_field(&mut local, &[size, packed_size])?;
        self.file.push(local)?;
        self.file.append(packed)?;

        let (is_large, is_far) = (size.max(packed_size) > MAX_NARROW, start > MAX_NARROW);
        let wide = &[size, packed_size, start][if is_large { 0 } else { 2 }..if is_far { 3 } else { 2 }];
        let extra_len = if wide.is_empty() { 0 } else { 4 + 8 * wide.len() as u64 };
        let narrow = |value, is_wide| (if is_wide { IN_ZIP64 } else { value }, 4);
        let central = &mut self.directory;
        put_fields(central, &[(CENTRAL_HEADER, 4), (MADE_ON_UNIX | VERSION, 2)])?;
        put_fields(central, &shared)?;
        put_fields(central, &[narrow(packed_size, is_large), narrow(size, is_large), (name_len, 2), (extra_len, 2)])?;
        // No comment, the first disk, and no internal attributes.
        put_fields(central, &[(0, 6), (OWNER_READS_AND_WRITES, 4), narrow(start, is_far)])?;
        try_extend(central, name.as_bytes())?;
        self.count += 1;
        put_zip64_field(central, wide)
    }

    pub fn finish(self) -> Result<Parts> {
        let Self { mut file, directory: mut tail, count, .. } = self;
        let (start, len) = (file.len(), tail.len() as u64);
        if count > MAX_SHORT || start.max(len) > MAX_NARROW {
            put_fields(&mut tail, &[(END_64, 4), (44, 8), (VERSION, 2), (VERSION, 2), (0, 8)])?;
            put_fields(&mut tail, &[(count, 8), (count, 8), (len, 8), (start, 8)])?;
            put_fields(&mut tail, &[(END_64_LOCATOR, 4), (0, 4), (start + len, 8), (1, 4)])?;
        }
        let (count, len, start) = (count.min(MAX_SHORT), len.min(IN_ZIP64), start.min(IN_ZIP64));
        put_fields(&mut tail, &[(END, 4), (0, 4), (count, 2), (count, 2), (len, 4), (start, 4), (0, 2)])?;
        file.push(tail)?;
        Ok(file)
    }
}
