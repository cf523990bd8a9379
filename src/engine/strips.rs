//! Writes two arrays side by side in one pass, where together they make short rows.

use crate::array::NDArray;
use crate::kernels::strided::{Strip, join_strips};
use crate::layout::Order;
use crate::parallel;

const CHUNK_BYTES: usize = 1 << 17;

/// Fills a new `output` with `parts`, end to end along `axis`, and says whether it could.
///
/// It can if they have its dtype, and if all of it from that axis on fits a vector. They have to match it in
/// the other axes, and to add up to it along this one.
pub(crate) fn join_short_rows(output: &NDArray, axis: usize, parts: [&NDArray; 2]) -> bool {
    if !output.is_c_contiguous() || parts.iter().any(|part| part.size() == 0 || part.dtype() != output.dtype()) {
        return false;
    }
    let (size, rows) = (output.itemsize(), output.shape()[..axis].iter().product());
    let strip = |part: &NDArray| {
        let matrix = part.layout().reshape(&[rows, part.size() / rows], Order::C).ok()??;
        Strip::new(part.origin(), size, matrix.shape()[1], [matrix.strides()[0], matrix.strides()[1]])
    };
    let row_bytes = output.size() / rows * size;
    // Half a vector is moved more quickly than a whole one is shuffled.
    if row_bytes > 16 || parts.iter().all(|part| part.size() / rows * size == 8) {
        return false;
    }
    let [Some(left), Some(right)] = parts.map(strip) else { return false };
    // SAFETY: nothing else has the elements of a new array.
    let bytes = unsafe { std::slice::from_raw_parts_mut(output.origin(), rows * row_bytes) };
    let (chunk_rows, threads) = (CHUNK_BYTES / row_bytes, parallel::threads_for(2 * output.nbytes()));
    parallel::for_each_chunk(bytes, chunk_rows * row_bytes, threads, |chunk, bytes| {
        // SAFETY: each strip is a whole part, which has a row for each of the output's.
        unsafe { join_strips(bytes, &[left, right], chunk * chunk_rows) };
    });
    true
}
