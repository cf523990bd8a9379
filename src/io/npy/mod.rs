//! NumPy's `.npy`: a magic string, a version, a header, and the elements.

mod descr;
mod header;

use super::parts::Parts;
use super::scanner::List;
use super::source::Reader;
use crate::array::NDArray;
use crate::error::{Result, ensure, fault};
use crate::layout::Order;
use crate::parallel;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER: u32 = 1 << 20;
/// NumPy pads the header so that the elements start at a multiple of this.
const ALIGNMENT: usize = 64;
/// NumPy leaves room for this many digits in the slowest axis, so that a file can be appended to.
const GROWTH_DIGITS: usize = 21;

pub(super) async fn read(reader: &mut Reader<'_>) -> Result<NDArray> {
    let mut lead = [0; 8];
    reader.read_exact(&mut lead, &"the signature").await?;
    ensure!(lead.starts_with(MAGIC), Format, "the signature of a .npy file is missing");
    let length_bytes = match (lead[6], lead[7]) {
        (1, 0) => 2,
        (2 | 3, 0) => 4,
        (major, minor) => return Err(fault!(Format, ".npy version {major}.{minor} is not 1.0, 2.0 or 3.0")),
    };
    let mut length = [0; 4];
    reader.read_exact(&mut length[..length_bytes], &"the header's length").await?;
    let length = u32::from_le_bytes(length);
    ensure!(length <= MAX_HEADER, Format, "a header of {length} bytes is past the limit of {MAX_HEADER}");
    let header = header::parse(&reader.read_vec(length.into(), &"the header").await?)?;
    let array = reader.read_array(&header.description).await?;

    // Repeated `numpy.save` to one open file puts another array here. Anything else means that the shape is wrong.
    let mut next = [0; MAGIC.len()];
    let has_surplus = reader.read_up_to(&mut next).await? > 0 && next != MAGIC;
    ensure!(!has_surplus, Format, "there is more data than the {} bytes of {}", array.nbytes(), header.description);
    if header.is_big_endian {
        match array.itemsize() {
            2 => swap_bytes(&array, u16::swap_bytes),
            4 => swap_bytes(&array, u32::swap_bytes),
            8 => swap_bytes(&array, u64::swap_bytes),
            _ => {}
        }
    }
    Ok(array)
}

fn swap_bytes<T: bytemuck::Pod + Send>(new_array: &NDArray, swap: impl Fn(T) -> T + Sync) {
    // SAFETY: nothing else knows the new buffer.
    let elements: &mut [T] = unsafe { new_array.storage_mut() };
    parallel::for_each_chunk(elements, 1 << 14, parallel::threads_for(new_array.nbytes() * 2), |_, chunk| {
        chunk.iter_mut().for_each(|element| *element = swap(*element));
    });
}

pub(crate) fn write(array: &NDArray) -> Result<Parts> {
    let is_fortran = array.is_f_contiguous() && !array.is_c_contiguous();
    let shape = array.shape();
    let mut text = format!(
        "{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}",
        descr::of(array.dtype())?,
        if is_fortran { "True" } else { "False" },
        List(shape),
        if shape.len() == 1 { "," } else { "" },
    )
    .into_bytes();
    let slowest = if is_fortran { shape.last() } else { shape.first() };
    let growth = slowest.map_or(0, |extent| GROWTH_DIGITS - extent.to_string().len());
    let lead = MAGIC.len() + 4;
    // NumPy pads with at least one space before the line feed.
    let length = (lead + text.len() + growth + 2).next_multiple_of(ALIGNMENT) - lead;
    text.resize(length - 1, b' ');

    let mut file = Parts::default();
    file.push([MAGIC, &[1, 0], &(length as u16).to_le_bytes(), &text, b"\n"].concat())?;
    file.push_elements(array.contiguous_as(array.dtype(), if is_fortran { Order::F } else { Order::C })?)?;
    Ok(file)
}
