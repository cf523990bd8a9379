//! NumPy's `.npz`: a ZIP archive of `.npy` files.

use super::names::{Selection, check_distinct, repeated};
use super::parts::Parts;
use super::scanner::{Quoted, in_array};
use super::source::{Reader, Source};
use super::{npy, zip};
use crate::array::NDArray;
use crate::buffer::try_push;
use crate::error::{Result, ensure};

const SUFFIX: &str = ".npy";

fn array_name(entry: &zip::Entry) -> &str {
    entry.name.strip_suffix(SUFFIX).unwrap_or(&entry.name)
}

pub(super) async fn read(source: &mut dyn Source, selection: Selection<'_>) -> Result<Vec<(String, NDArray)>> {
    let mut entries = zip::read_directory(source).await?;
    // Folders, and what the archiver of macOS adds.
    entries.retain(|entry| !entry.name.ends_with('/') && !entry.name.starts_with("__MACOSX/"));
    selection.check_present(&|name| entries.iter().any(|entry| array_name(entry) == name))?;
    // As in NumPy, a member that was appended under an old name replaces the old one.
    for index in repeated(entries.len(), &|index| array_name(&entries[index]))? {
        entries[index].is_replaced = true;
    }

    let mut arrays = Vec::new();
    let mut other_file = None;
    for mut entry in entries {
        if entry.is_replaced || !selection.includes(array_name(&entry)) {
            continue;
        }
        let may_skip = selection.is_all() && !entry.name.ends_with(SUFFIX);
        match read_member(source, &entry, may_skip).await.map_err(|error| in_array(array_name(&entry), error))? {
            Some(array) => {
                entry.name.truncate(array_name(&entry).len());
                try_push(&mut arrays, (entry.name, array))?;
            }
            None => other_file = other_file.or(Some(entry.name)),
        }
    }
    if let Some(name) = other_file {
        let hint = if name.ends_with(".pkl") { ", a pickle, as in a PyTorch checkpoint" } else { "" };
        ensure!(!arrays.is_empty(), Format, "the ZIP archive has no .npy file, but {}{hint}", Quoted(name.as_bytes()));
    }
    Ok(arrays)
}

/// The array in a member; or none, if `may_skip` is set and it is another kind of file.
async fn read_member(source: &mut dyn Source, entry: &zip::Entry, may_skip: bool) -> Result<Option<NDArray>> {
    let mut member = zip::Member::open(source, entry).await?;
    if may_skip {
        let mut lead = [0; npy::MAGIC.len()];
        Reader::new(&mut member).read_up_to(&mut lead).await?;
        if lead != npy::MAGIC {
            return Ok(None);
        }
        member.rewind();
    }
    member.confirm_size().await?;
    let array = npy::read(&mut Reader::new(&mut member)).await?;
    member.finish().await.map(|()| Some(array))
}

pub(crate) fn write(arrays: &[(&str, &NDArray)], compress: bool) -> Result<Parts> {
    check_distinct(arrays.len(), &|index| arrays[index].0)?;
    let mut archive = zip::Writer::new(compress);
    for (name, array) in arrays {
        let added = npy::write(array).and_then(|file| archive.add([name, SUFFIX], file));
        added.map_err(|error| in_array(name, error))?;
    }
    archive.finish()
}
