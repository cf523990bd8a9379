//! Files: NumPy's `.npy` and `.npz`, and safetensors.
//!
//! ```
//! use ndlane::{NDArray, io};
//!
//! let a = NDArray::from_slice(&[1_i16, 2, 3, 4, 5, 6], &[2, 3])?;
//! let file = io::write_npz(&[("a", a)], true)?;
//! let (name, array) = &io::read_npz(&file)?[0];
//! assert_eq!((name.as_str(), array.shape()), ("a", &[2, 3][..]));
//! # Ok::<(), ndlane::Error>(())
//! ```
//!
//! A malformed or unsupported file gives an error of kind [`Format`](crate::ErrorKind::Format).

mod detect;
#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod names;
pub(crate) mod npy;
pub(crate) mod npz;
pub(crate) mod parts;
pub(crate) mod safetensors;
mod scanner;
pub(crate) mod source;
#[cfg(test)]
mod tests;
mod zip;

pub(crate) use detect::FileFormat;
#[cfg(not(target_arch = "wasm32"))]
pub use disk::{load, load_only, save};
pub(crate) use names::Selection;
use source::{Reader, Source, at_once};

use crate::array::NDArray;
use crate::error::{Result, ensure, named};

/// What a file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Contents {
    /// The array of a `.npy` file.
    Array(NDArray),
    /// The arrays of an `.npz` or safetensors file with their names, in the order of their data.
    Named(Vec<(String, NDArray)>),
}

/// Reads a file of any format, or of the `expected` one only.
#[cfg_attr(target_arch = "wasm32", allow(dead_code))]
pub(crate) async fn read(
    source: &mut dyn Source,
    expected: Option<FileFormat>,
    selection: Selection<'_>,
) -> Result<Contents> {
    Ok(match detect::format_of(source, expected).await? {
        FileFormat::Npy => {
            ensure!(selection.is_all(), Argument, "a .npy file holds one array and no names");
            Contents::Array(npy::read(&mut Reader::new(source)).await?)
        }
        FileFormat::Npz => Contents::Named(npz::read(source, selection).await?),
        FileFormat::Safetensors => Contents::Named(safetensors::read(source, selection).await?),
    })
}

pub(crate) async fn read_metadata(source: &mut dyn Source) -> Result<Vec<(String, String)>> {
    detect::format_of(source, Some(FileFormat::Safetensors)).await?;
    safetensors::read_metadata(source).await
}

/// Reads a `.npy` file. One in Fortran order gives an F-contiguous array.
pub fn read_npy(mut bytes: &[u8]) -> Result<NDArray> {
    named("readNpy", || {
        at_once(detect::format_of(&mut bytes, Some(FileFormat::Npy)))?;
        at_once(npy::read(&mut Reader::new(&mut bytes)))
    })
}

/// Reads the arrays of an `.npz` archive, stored or deflated, and checks their CRCs.
pub fn read_npz(mut bytes: &[u8]) -> Result<Vec<(String, NDArray)>> {
    named("readNpz", || {
        at_once(detect::format_of(&mut bytes, Some(FileFormat::Npz)))?;
        at_once(npz::read(&mut bytes, Selection::ALL))
    })
}

/// Reads the tensors of a safetensors file.
pub fn read_safetensors(mut bytes: &[u8]) -> Result<Vec<(String, NDArray)>> {
    named("readSafetensors", || {
        at_once(detect::format_of(&mut bytes, Some(FileFormat::Safetensors)))?;
        at_once(safetensors::read(&mut bytes, Selection::ALL))
    })
}

/// Reads the keys and values under `__metadata__` in a safetensors file, of which the header is enough.
pub fn read_safetensors_metadata(mut bytes: &[u8]) -> Result<Vec<(String, String)>> {
    named("readSafetensorsMetadata", || at_once(read_metadata(&mut bytes)))
}

/// The `.npy` file of `array`, byte for byte as `numpy.save` writes it. `bfloat16` has none.
pub fn write_npy(array: &NDArray) -> Result<Vec<u8>> {
    named("writeNpy", || npy::write(array)?.join())
}

/// The `.npz` archive of `arrays`, deflated if `compress` is set.
pub fn write_npz(arrays: &[(impl AsRef<str>, NDArray)], compress: bool) -> Result<Vec<u8>> {
    named("writeNpz", || npz::write(&names::borrowed(arrays)?, compress)?.join())
}

/// The safetensors file of `arrays`, with the keys and values of `metadata`.
pub fn write_safetensors(arrays: &[(impl AsRef<str>, NDArray)], metadata: &[(&str, &str)]) -> Result<Vec<u8>> {
    named("writeSafetensors", || safetensors::write(&names::borrowed(arrays)?, metadata)?.join())
}
