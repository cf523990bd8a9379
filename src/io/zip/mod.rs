//! As much of ZIP as `.npz` takes: stored and deflated members, ZIP64, and CRCs.

mod checksum;
mod deflate;
mod directory;
mod member;
mod writer;

use std::hint::black_box;

pub(super) use directory::{Entry, read_directory};
pub(super) use member::Member;
pub(super) use writer::Writer;

use crate::buffer::try_with_capacity;
use crate::error::Result;

// The signatures of the records.
const LOCAL_HEADER: u64 = 0x0403_4b50;
const CENTRAL_HEADER: u64 = 0x0201_4b50;
const END: u64 = 0x0605_4b50;
const END_64: u64 = 0x0606_4b50;
const END_64_LOCATOR: u64 = 0x0706_4b50;

/// The tag of the extra field that holds 64-bit sizes and offsets.
const ZIP64_FIELD: u64 = 1;
/// Stands in a 32-bit field whose value is in the ZIP64 field.
const IN_ZIP64: u64 = 0xffff_ffff;

const STORED: u64 = 0;
const DEFLATED: u64 = 8;

const ENCRYPTED_FLAG: u64 = 1;
const UTF8_FLAG: u64 = 1 << 11;

/// The little-endian number of `width` bytes at `start` in a record, whose length the caller has checked.
#[inline(never)]
fn field(record: &[u8], start: usize, width: usize) -> u64 {
    record[start..start + width].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Fails unless `bytes` can be allocated. miniz_oxide, which is about to, would abort.
fn check_room(bytes: usize) -> Result<()> {
    black_box(try_with_capacity::<u8>(bytes)?);
    Ok(())
}
