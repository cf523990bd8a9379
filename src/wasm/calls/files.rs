//! Files. A read goes in steps; a write hands the host the parts of the file.

use std::cell::Cell;

use super::calls;
use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::error::Result;
use crate::io::parts::Parts;
use crate::io::{FileFormat, npy, npz, safetensors};
use crate::wasm::argument::arguments;
use crate::wasm::parsing::{continue_read, end_read, start_read};

arguments! {
    FileFormat => |reader| {
        reader.word(&[("npy", FileFormat::Npy), ("npz", FileFormat::Npz), ("safetensors", FileFormat::Safetensors)])
    };
}

calls! {
    "startRead" => |format: Option<FileFormat>, names: Option<Vec<String>>, len: Option<f64>, metadata: bool| {
        Ok(start_read(format, names, len.map(|len| len as u64), metadata))
    };
    "continueRead" => |job: usize, answer: Option<f64>| continue_read(job, answer.map(|answer| answer as u64));
    "endRead" => |job: usize| end_read(job);
    "writeNpy" => |a: NDArray| offer(npy::write(&a)?);
    "writeNpz" => |names: Vec<String>, arrays: Vec<NDArray>, compress: Option<bool>| {
        offer(npz::write(&pairs(&names, &arrays, |array| array)?, compress.unwrap_or(false))?)
    };
    "writeSafetensors" => |names: Vec<String>, arrays: Vec<NDArray>, keys: Vec<String>, metadata: Vec<String>| {
        let metadata = pairs(&keys, &metadata, String::as_str)?;
        offer(safetensors::write(&pairs(&names, &arrays, |array| array)?, &metadata)?)
    };
    "endWrite" => |_unused: Option<bool>| {
        OFFERED.set(None);
        Ok(())
    };
}

thread_local! {
    /// The file that the host is copying out.
    static OFFERED: Cell<Option<Parts>> = const { Cell::new(None) };
}

fn pairs<'a, T, U>(names: &'a [String], values: &'a [T], view: fn(&'a T) -> U) -> Result<Vec<(&'a str, U)>> {
    let mut pairs = try_with_capacity(names.len())?;
    pairs.extend(names.iter().map(String::as_str).zip(values.iter().map(view)));
    Ok(pairs)
}

/// The address and the length of each part, which stay valid until `endWrite`.
fn offer(parts: Parts) -> Result<Vec<[f64; 2]>> {
    let mut spans = try_with_capacity(parts.iter().count())?;
    spans.extend(parts.iter().map(|part| [part.as_ptr().expose_provenance() as f64, part.len() as f64]));
    OFFERED.set(Some(parts));
    Ok(spans)
}
