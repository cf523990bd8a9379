//! Vectors that threads fill in parts, whose lengths have to be counted first.

use crate::array::NDArray;
use crate::buffer::try_filled;
use crate::dtype::DType;
use crate::error::Result;
use crate::parallel::{self, Disjoint};

/// The work of writing a byte, in the units of [`parallel::threads_for`].
const BYTE_COST: u64 = 4;

/// A vector of so many `parts`. `count` gives the elements in each, which is `work` in all, and `fill` writes their bytes.
pub(super) fn from_parts(
    dtype: DType,
    parts: usize,
    work: u64,
    count: &(dyn Fn(usize) -> usize + Sync),
    fill: &(dyn Fn(usize, &mut [u8]) + Sync),
) -> Result<NDArray> {
    let mut starts = try_filled(parts + 1, 0_usize)?;
    parallel::for_each_chunk(&mut starts[1..], 1, parallel::threads_for(work), |part, len| len[0] = count(part));
    (0..parts).for_each(|part| starts[part + 1] = starts[part + 1].saturating_add(starts[part]));
    NDArray::build(&[starts[parts]], dtype, |bytes: &mut [u8]| {
        let (threads, size) = (parallel::threads_for(work + bytes.len() as u64 * BYTE_COST), dtype.itemsize());
        let bytes = Disjoint::new(bytes);
        // SAFETY: `starts` rises, and each part is claimed once.
        parallel::for_each(parts, threads, |part| {
            fill(part, unsafe { bytes.part(starts[part] * size..starts[part + 1] * size) });
        });
        Ok(())
    })
}
