//! safetensors: the length of a header, the header in JSON, and the tensors back to back, little-endian, in C order.

mod header;
mod json;

use header::{DTYPES, Header, METADATA_KEY, Tensor};

use super::names::{Selection, check_distinct, repeated, sorted_indices};
use super::parts::Parts;
use super::scanner::{List, Quoted, in_array};
use super::source::{Reader, Source};
use crate::array::NDArray;
use crate::buffer::{try_extend, try_push};
use crate::error::{Result, ensure};
use crate::layout::Order;

/// The limit of the format's own implementation.
const MAX_HEADER: u64 = 100_000_000;

async fn read_header(reader: &mut Reader<'_>) -> Result<Header> {
    let mut length = [0; 8];
    reader.read_exact(&mut length, &"the header's length").await?;
    let length = u64::from_le_bytes(length);
    ensure!(length <= MAX_HEADER, Format, "a header of {length} bytes is past the limit of {MAX_HEADER}");
    header::parse(&reader.read_vec(length, &"the header").await?)
}

pub(super) async fn read_metadata(source: &mut dyn Source) -> Result<Vec<(String, String)>> {
    Ok(read_header(&mut Reader::new(source)).await?.metadata)
}

pub(super) async fn read(source: &mut dyn Source, selection: Selection<'_>) -> Result<Vec<(String, NDArray)>> {
    let file_len = source.known_len();
    let mut reader = Reader::new(source);
    let mut tensors = read_header(&mut reader).await?.tensors;
    let data_start = reader.position;
    let (in_file_order, needed) = arrange(&tensors)?;
    if let Some(present) = file_len.map(|len| len - data_start) {
        let fault = if present < needed { "is truncated" } else { "has surplus data" };
        ensure!(
            present == needed,
            Format,
            "the file {fault}: the tensors take {needed} bytes, and {present} are there"
        );
    }
    selection.check_present(&|name| tensors.iter().any(|tensor| tensor.name == name))?;

    // Every tensor is checked before the first is read.
    let mut wanted = Vec::new();
    for index in in_file_order.into_iter().filter(|&index| selection.includes(&tensors[index].name)) {
        let description = tensors[index].describe().map_err(|error| in_array(&tensors[index].name, error))?;
        try_push(&mut wanted, (index, description))?;
    }
    let mut arrays = Vec::new();
    for (index, description) in wanted {
        let name = std::mem::take(&mut tensors[index].name);
        reader.position = data_start.saturating_add(tensors[index].start);
        let array = reader.read_array(&description).await.map_err(|error| in_array(&name, error))?;
        try_push(&mut arrays, (name, array))?;
    }
    let has_surplus = selection.is_all() && reader.read_up_to(&mut [0]).await? > 0;
    ensure!(!has_surplus, Format, "the file has surplus data after the {needed} bytes of the tensors");
    Ok(arrays)
}

/// The tensors' indices in the order of their data, and its length. The format forbids gaps, overlaps and repeats.
fn arrange(tensors: &[Tensor]) -> Result<(Vec<usize>, u64)> {
    let quoted = |index: usize| Quoted(tensors[index].name.as_bytes());
    let repeated = repeated(tensors.len(), &|index| &tensors[index].name)?;
    ensure!(repeated.is_empty(), Format, "the header has the name {} twice", quoted(repeated[0]));
    let span = |index: usize| (tensors[index].start, tensors[index].end);
    let sorted = sorted_indices(tensors.len(), &|left, right| span(left).cmp(&span(right)))?;
    let mut covered = 0;
    for &index in &sorted {
        let (start, end) = span(index);
        let fault = if start < covered { "overlap" } else { "leave a gap after" };
        ensure!(start == covered, Format, "the bytes {start} to {end} of {} {fault} those before", quoted(index));
        covered = end;
    }
    Ok((sorted, covered))
}

/// Lays the file out as the format's own implementation does: the widest dtypes first, which aligns every tensor.
pub(crate) fn write(arrays: &[(&str, &NDArray)], metadata: &[(&str, &str)]) -> Result<Parts> {
    check_distinct(arrays.len(), &|index| arrays[index].0)?;
    check_distinct(metadata.len(), &|index| metadata[index].0)?;
    ensure!(arrays.iter().all(|array| array.0 != METADATA_KEY), Argument, "the name '{METADATA_KEY}' is reserved");
    let rank = |index: usize| DTYPES.iter().take_while(|(dtype, _)| *dtype != arrays[index].1.dtype()).count();
    let key = |index: usize| (rank(index), arrays[index].0);

    let mut header = b"{".to_vec();
    if !metadata.is_empty() {
        json::put_key(&mut header, METADATA_KEY)?;
        try_extend(&mut header, b"{")?;
        for (key, value) in metadata {
            json::put_key(&mut header, key)?;
            json::put_string(&mut header, value)?;
        }
        try_extend(&mut header, b"}")?;
    }
    let mut data = Parts::default();
    for index in sorted_indices(arrays.len(), &|left, right| key(left).cmp(&key(right)))? {
        let (name, array) = arrays[index];
        let (dtype, shape, start) = (DTYPES[rank(index)].1, List(array.shape()), data.len());
        data.push_elements(array.contiguous_as(array.dtype(), Order::C)?)?;
        json::put_key(&mut header, name)?;
        let entry = format!(r#"{{"dtype":"{dtype}","shape":[{shape:#}],"data_offsets":[{start},{}]}}"#, data.len());
        try_extend(&mut header, entry.as_bytes())?;
    }
    let padding = 7 - header.len() % 8;
    try_extend(&mut header, &b"}       "[..=padding])?;
    let length = header.len() as u64;
    ensure!(length <= MAX_HEADER, Argument, "a header of {length} bytes is past the limit of {MAX_HEADER}");

    let mut file = Parts::default();
    file.push(length.to_le_bytes().to_vec())?;
    file.push(header)?;
    file.append(data)?;
    Ok(file)
}
