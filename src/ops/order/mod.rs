//! Sorting, and what rests on it. NaN comes after every number.

mod quantile;
mod search;
mod topk;
mod unique;

use bytemuck::{cast_slice, cast_slice_mut};
pub use search::Side;

use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::{Block, Lines};
use crate::error::{Result, named};
use crate::kernels::sort::{
    Coding, Key, SHARED_FROM, Sorter, Table, argsort_rows, full_group, network_spare, sort_rows,
};
use crate::layout::{Order, resolve_axis};
use crate::parallel;

/// The work of sorting an element, in the units of [`parallel::threads_for`].
const SORT_COST: u64 = 200;
/// Shorter rows of doubles are ranked sooner by counting.
const LEAST_PACKED: usize = 8;

/// Calls the instance of a generic function for the keys of a dtype.
macro_rules! by_key {
    ($dtype:expr, $function:ident $arguments:tt) => {
        if $dtype.itemsize() == 8 { $function::<i64> $arguments } else { $function::<i32> $arguments }
    };
}

use by_key;

impl NDArray {
    /// A copy that rises along `axis`, or over the flattened array. −0 comes before +0, and NaN last.
    ///
    /// ```
    /// let a = ndlane::NDArray::from_slice(&[3, 1, 2, 0], &[2, 2])?;
    /// assert_eq!(a.sort(Some(-1))?.to_vec::<i32>()?, [1, 3, 0, 2]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn sort(&self, axis: Option<isize>) -> Result<NDArray> {
        named("sort", || {
            // NumPy refuses an axis of a 0-d array here, though not in `argsort`.
            axis.map(|axis| resolve_axis(axis, self.ndim())).transpose()?;
            let (array, axis) = self.along(axis)?;
            if array.ndim() == 1
                && let Some((values, counts)) = array.counted()?
            {
                return values.repeat(counts, None);
            }
            array.sort_by_keys(axis)
        })
    }

    /// Sorts along `axis`, with no attempt to count.
    fn sort_by_keys(&self, axis: usize) -> Result<NDArray> {
        let sorted = NDArray::unwritten(self.shape(), self.dtype(), Order::C)?;
        if self.size() > 0 {
            by_key!(self, sort_lines(self, axis, &sorted))?;
        }
        Ok(sorted)
    }

    /// The `int32` indices that sort along `axis`, or over the flattened array. Equal elements keep their order.
    pub fn argsort(&self, axis: Option<isize>) -> Result<NDArray> {
        named("argsort", || {
            let (array, axis) = self.along(axis)?;
            let indices = NDArray::unwritten(array.shape(), DType::Int32, Order::C)?;
            if array.size() > 0 {
                by_key!(self, argsort_lines(&array, axis, &indices))?;
            }
            Ok(indices)
        })
    }
}

/// Runs `kernel` on `lines` of `len` elements. Threads take blocks of their own, or share each of a few long lines.
///
/// The kernel gets the `scratch` areas, and a sorter whose tables take the last one.
fn with_sorter(
    lines: &Lines,
    len: usize,
    cost: u64,
    scratch: [u64; 4],
    kernel: &(dyn Fn(&mut Sorter<'_>, Block<'_>) + Sync),
) -> Result<()> {
    let threads = parallel::threads_for(cost * len as u64 * lines.per_block() as u64 * lines.blocks() as u64);
    let shares_lines = len >= SHARED_FROM && lines.blocks() < 4 * threads && !lines.blocks().is_multiple_of(threads);
    let (across, within) = if shares_lines { (1, threads) } else { (threads, 1) };
    let ([a, b, c, d], tables) = (scratch, Sorter::tables_for(within) * size_of::<Table>());
    lines.run(across, &[a, b, c, d, tables as u64], &|mut block| {
        kernel(&mut Sorter::new(cast_slice_mut(std::mem::take(&mut block.scratch[4]))), block);
    })
}

/// The bytes in `count` items of `T`.
fn room<T>(count: usize) -> u64 {
    count as u64 * size_of::<T>() as u64
}

/// Lines of floats come in blocks that fill the sorting network, if every thread then has one.
#[inline(never)]
fn lines_to_sort(array: &NDArray, axis: usize, result: &NDArray) -> Result<Lines> {
    let (dtype, len) = (array.dtype(), array.shape()[axis]);
    let group = full_group(array.size() / len, len, parallel::threads()).filter(|_| dtype.is_float());
    Lines::in_blocks(axis, &[(array, dtype), (result, result.dtype())], group.unwrap_or(0))
}

fn sort_lines<K: Key>(array: &NDArray, axis: usize, sorted: &NDArray) -> Result<()> {
    let (dtype, len) = (array.dtype(), array.shape()[axis]);
    let (lines, coding) = (lines_to_sort(array, axis, sorted)?, Coding::reversible(dtype));
    let keys = room::<K>(lines.per_block() * len);
    if let Some(spare) = network_spare::<K>(lines.per_block(), len, dtype.is_float()) {
        return with_sorter(&lines, len, SORT_COST / 2, [keys, room::<K>(spare), 0, 0], &|_, block| {
            let Block { input, outputs: [output, _], scratch: [keys, spare, ..] } = block;
            let keys = encoded::<K>(coding, input, keys, 1);
            sort_rows(keys, len, cast_slice_mut(spare));
            coding.decode(keys, output, 1);
        });
    }
    // The output holds the unsorted keys, if it is wide enough.
    let is_wide = dtype.itemsize() == size_of::<K>();
    with_sorter(&lines, len, SORT_COST, [keys, if is_wide { 0 } else { keys }, 0, 0], &|sorter, block| {
        let (Block { input, outputs: [output, _], scratch: [sorted, spare, ..] }, threads) =
            (block, sorter.threads_for(len));
        let keys: &mut [K] = cast_slice_mut(if is_wide { &mut *output } else { spare });
        let (keys, sorted) = (&mut keys[..input.len() / dtype.itemsize()], cast_slice_mut::<u8, K>(sorted));
        coding.encode(input, keys, threads);
        keys.chunks_mut(len).zip(sorted.chunks_mut(len)).for_each(|(keys, sorted)| sorter.sort(keys, sorted));
        coding.decode(sorted, output, threads);
    })
}

fn argsort_lines<K: Key>(array: &NDArray, axis: usize, indices: &NDArray) -> Result<()> {
    let (dtype, len) = (array.dtype(), array.shape()[axis]);
    let lines = lines_to_sort(array, axis, indices)?;
    let count = lines.per_block() * len;
    // A key and its index make one wide key.
    let can_pack = size_of::<K>() == 4 || dtype.is_float() && len >= LEAST_PACKED;
    if let Some(spare) = network_spare::<i64>(lines.per_block(), len, dtype.is_float()).filter(|_| can_pack) {
        let scratch = [room::<K>(count), room::<i64>(count), room::<i64>(spare), 0];
        return with_sorter(&lines, len, SORT_COST, scratch, &|sorter, block| {
            let Block { input, outputs: [indices, _], scratch: [keys, packed, spare, ..] } = block;
            let keys = encoded::<K>(Coding::comparing(dtype, false), input, keys, 1);
            let (packed, spare, indices) = (cast_slice_mut(packed), cast_slice_mut(spare), cast_slice_mut(indices));
            if size_of::<K>() == 4 {
                argsort_rows(cast_slice(keys), len, packed, spare, indices);
            } else {
                sorter.argsort_wide_rows(cast_slice(keys), len, packed, spare, indices);
            }
        });
    }
    let scratch = [room::<K>(count), room::<[i64; 2]>(len), 0, 0];
    with_sorter(&lines, len, SORT_COST, scratch, &|sorter, block| {
        let Block { input, outputs: [indices, _], scratch: [keys, spare, ..] } = block;
        let keys = encoded::<K>(Coding::comparing(dtype, false), input, keys, sorter.threads_for(len));
        for (keys, indices) in keys.chunks(len).zip(cast_slice_mut(indices).chunks_mut(len)) {
            sorter.argsort(keys, cast_slice_mut(spare), indices);
        }
    })
}

/// The keys of `elements`, at the start of `room`.
fn encoded<'a, K: Key>(coding: Coding, elements: &[u8], room: &'a mut [u8], threads: usize) -> &'a mut [K] {
    let keys = &mut cast_slice_mut(room)[..elements.len() / coding.itemsize()];
    coding.encode(elements, keys, threads);
    keys
}
