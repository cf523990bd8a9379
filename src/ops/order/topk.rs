//! The best few of each line, without sorting the rest.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{SORT_COST, by_key, encoded, room, with_sorter};
use crate::array::NDArray;
use crate::dtype::{DType, with_width};
use crate::engine::{Block, Lines};
use crate::error::{Result, ensure, named};
use crate::kernels::indexed::gather;
use crate::kernels::sort::{Coding, Key, gather_best, least_of_rows, suits_podium};
use crate::layout::{Dims, MAX_RANK, Order, resolve_axis};

/// Long lines are narrowed down in segments of this many elements, which stay in cache and which threads share.
const SEGMENT: usize = 8192;
/// The work of passing over an element, in the units of [`crate::parallel::threads_for`].
const SCAN_COST: u64 = 12;

impl NDArray {
    /// The `k` largest or smallest values along `axis`, best first, and their `int32` indices.
    ///
    /// Ties go to the lowest index, and NaN comes last either way.
    pub fn topk(&self, k: usize, axis: isize, largest: bool) -> Result<(NDArray, NDArray)> {
        named("topk", || {
            let axis = resolve_axis(axis, self.ndim())?;
            let len = self.shape()[axis];
            ensure!(k <= len, Argument, "k is {k}, but axis {axis} has {len} elements");
            let (values, indices) = self.room_for_best(axis, k)?;
            if values.size() == 0 {
                return Ok((values, indices));
            }
            if len >= 8 * SEGMENT && k <= SEGMENT / 16 && self.ndim() < MAX_RANK {
                return self.best_of_segments(k, axis, largest);
            }
            by_key!(self, best_of_lines(self, axis, largest, &values, &indices))?;
            Ok((values, indices))
        })
    }

    /// Arrays for `count` values and indices of each line.
    fn room_for_best(&self, axis: usize, count: usize) -> Result<(NDArray, NDArray)> {
        let mut shape = Dims::from_slice(self.shape());
        shape[axis] = count;
        Ok((NDArray::unwritten(&shape, self.dtype(), Order::C)?, NDArray::unwritten(&shape, DType::Int32, Order::C)?))
    }

    /// The best of the best of each segment. The last segment takes what is left over too.
    fn best_of_segments(&self, k: usize, axis: usize, largest: bool) -> Result<(NDArray, NDArray)> {
        let (len, even) = (self.shape()[axis], self.shape()[axis] / SEGMENT - 1);
        let (values, indices) = self.room_for_best(axis, (even + 1) * k)?;
        for (first, count, segment) in [(0, even, SEGMENT), (even, 1, len - even * SEGMENT)] {
            let source = self.segments(axis, first * SEGMENT, count, segment)?;
            let [values, indices] = [&values, &indices].map(|array| array.segments(axis, first * k, count, k));
            by_key!(self, best_of_lines(&source, axis + 1, largest, &values?, &indices?))?;
        }
        let (best, places) = values.topk(k, axis as isize, largest)?;
        let starts = places.floor_divide(k as i32)?.multiply(SEGMENT as i32)?;
        Ok((best, indices.take_along_axis(places, Some(axis as isize))?.add(starts)?))
    }

    /// The view in which `axis`, from `start` on, is split into `count` segments of `len`.
    fn segments(&self, axis: usize, start: usize, count: usize, len: usize) -> Result<NDArray> {
        let (mut shape, mut strides, stride) =
            (Dims::from_slice(self.shape()), Dims::from_slice(self.strides()), self.strides()[axis]);
        shape[axis] = len;
        shape.insert(axis, count);
        strides.insert(axis, if count > 1 { stride * len as isize } else { 0 });
        Ok(self.with_layout(self.layout().derive(shape, strides, start as i64 * stride as i64)?))
    }
}

fn best_of_lines<K: Key>(
    array: &NDArray,
    axis: usize,
    largest: bool,
    values: &NDArray,
    indices: &NDArray,
) -> Result<()> {
    let (dtype, len, k, size) = (array.dtype(), array.shape()[axis], values.shape()[axis], array.itemsize());
    let lines = Lines::along(axis, &[(array, dtype), (values, dtype), (indices, DType::Int32)])?;
    let scratch = [room::<K>(lines.per_block() * len), room::<[i64; 2]>(len), room::<i32>(len), room::<i32>(len)];
    let cost = SCAN_COST + SORT_COST * (k as u64 + 8) / len as u64;
    with_sorter(&lines, len, cost, scratch, &|sorter, block| {
        let Block { input, outputs: [values, indices], scratch: [keys, spare, candidates, order, _] } = block;
        let keys = encoded::<K>(Coding::comparing(dtype, largest), input, keys, 1);
        let (candidates, order): (&mut [i32], &mut [i32]) = (cast_slice_mut(candidates), cast_slice_mut(order));
        let indices = cast_slice_mut::<u8, i32>(indices);
        if keys.len() >= K::LANES * len && suits_podium::<K>(len, k) {
            least_of_rows(keys, len, k, indices);
        } else {
            for (keys, indices) in keys.chunks_mut(len).zip(indices.chunks_mut(k)) {
                if len <= 32 || 2 * k > len {
                    sorter.argsort(keys, cast_slice_mut(spare), order);
                    indices.iter_mut().zip(&*order).for_each(|(index, &place)| *index = place);
                } else {
                    let count = gather_best(sorter, keys, k, cast_slice_mut(spare), candidates);
                    sorter.argsort(&keys[..count], cast_slice_mut(spare), &mut order[..count]);
                    // SAFETY: the first `k` of the order are places among the candidates.
                    unsafe { gather::<u32>(candidates.as_ptr().cast(), cast_slice(order), cast_slice_mut(indices)) };
                }
            }
        }
        // One gather serves the block, as a call for each line would cost short ones more than their search.
        let places = &mut cast_slice_mut::<K, u32>(keys)[..indices.len()];
        let (mut start, mut end) = (0, k);
        for (at, (place, &index)) in places.iter_mut().zip(&*indices).enumerate() {
            if at == end {
                std::hint::cold_path();
                (start, end) = (start + len as u32, end + k);
            }
            *place = start + index as u32;
        }
        // SAFETY: the places are those of the block's keys.
        with_width!(size, T => unsafe { gather::<T>(input.as_ptr().cast(), places, cast_slice_mut(values)) });
    })
}
