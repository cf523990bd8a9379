//! NumPy's spellings of a dtype, such as `<f4`.

use crate::dtype::DType;
use crate::error::{Result, fault};
use crate::io::scanner::Quoted;

/// Each dtype as NumPy writes it, and the one-letter codes that it also reads.
const SPELLINGS: [(DType, &str, &str); 12] = [
    (DType::Bool, "|b1", "?"),
    (DType::Int8, "|i1", "b"),
    (DType::Int16, "<i2", "h"),
    (DType::Int32, "<i4", "i"),
    (DType::Int64, "<i8", "ql"),
    (DType::UInt8, "|u1", "B"),
    (DType::UInt16, "<u2", "H"),
    (DType::UInt32, "<u4", "I"),
    (DType::UInt64, "<u8", "QL"),
    (DType::Float16, "<f2", "e"),
    (DType::Float32, "<f4", "f"),
    (DType::Float64, "<f8", "d"),
];

pub(super) fn of(dtype: DType) -> Result<&'static str> {
    let spelling = SPELLINGS.iter().find(|spelling| spelling.0 == dtype).map(|spelling| spelling.1);
    spelling
        .ok_or_else(|| fault!(DType, "{dtype} has no .npy form: cast it to float32 with astype, or use safetensors"))
}

/// The dtype, and whether its elements are big-endian.
pub(super) fn parse(descr: &[u8]) -> Result<(DType, bool)> {
    let code = match descr {
        [b'<' | b'>' | b'=' | b'|', code @ ..] => code,
        code => code,
    };
    let known = SPELLINGS.iter().find(|(dtype, written, letters)| match code {
        [letter] => letters.as_bytes().contains(letter),
        _ => code == &written.as_bytes()[1..] || descr == dtype.name().as_bytes(),
    });
    let kind = match (known, code) {
        (Some(&(dtype, ..)), _) => return Ok((dtype, descr.starts_with(b">"))),
        (_, [b'c' | b'F' | b'D' | b'G', ..]) => "complex numbers",
        (_, [b'U' | b'S' | b'a' | b'T', ..]) => "strings",
        (_, [b'O', ..]) => "pickled Python objects",
        (_, [b'M', ..]) => "datetimes",
        (_, [b'm', ..]) => "timedeltas",
        (_, b"f12" | b"f16" | b"g") => "long doubles",
        (_, b"V2") => "raw pairs of bytes, as NumPy saves bfloat16",
        (_, [b'V', ..]) => "raw records",
        _ => "an unknown type",
    };
    Err(fault!(Format, "the dtype is {} ({kind}), which ndlane does not support", Quoted(descr)))
}
