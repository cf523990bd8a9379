//! Copies that repeat or rotate an array.

use super::index::{find_outside, whole_numbers};
use super::operand::Operand;
use super::uneven;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::join_short_rows;
use crate::error::{Result, ensure, fault, named};
use crate::kernels::repeat::repeat;
use crate::layout::{Dims, MAX_SIZE, Order, checked_size, resolve_axis};

/// The parts in which threads share runs.
const PARTS: usize = 16;
/// The work of counting a run, or of starting it, in the units of [`crate::parallel::threads_for`].
const RUN_COST: u64 = 30;

/// Which axes of a grid the first two vectors run along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Indexing {
    /// Cartesian: the first vector runs along a row, and the second down a column.
    #[default]
    Xy,
    /// As a matrix: each vector runs along the axis of its own number.
    Ij,
}

impl NDArray {
    /// A copy that has the whole array `reps[i]` times along axis `i`. The shorter list gets leading ones.
    pub fn tile(&self, reps: &[usize]) -> Result<NDArray> {
        named("tile", || {
            let rank = self.ndim().max(reps.len());
            let at = |list: &[usize], axis: usize| (axis + list.len()).checked_sub(rank).map_or(1, |own| list[own]);
            let factors =
                |axis| [(at(reps, axis), 0), (at(self.shape(), axis), self.layout().broadcast_stride(axis, rank))];
            self.copy_factored(&(0..rank).map(factors).collect::<Dims<_>>())
        })
    }

    /// A copy that has each element `repeats` times in a row along `axis`, or along the flattened array.
    ///
    /// `repeats` is one count, or one for each element of the axis.
    pub fn repeat(&self, repeats: impl Into<Operand>, axis: Option<isize>) -> Result<NDArray> {
        let repeats: Operand = repeats.into();
        named("repeat", || self.repeat_by(&repeats.into_array()?, axis))
    }

    fn repeat_by(&self, repeats: &NDArray, axis: Option<isize>) -> Result<NDArray> {
        let (source, axis) = self.along(axis)?;
        let extent = source.shape()[axis];
        let fits = repeats.ndim() <= 1 && (repeats.size() == 1 || repeats.size() == extent);
        ensure!(fits, Shape, "counts of shape {:?} do not fit an axis of size {extent}", repeats.shape());
        let repeats = whole_numbers(repeats)?;
        let counts: &[i64] = repeats.elements();
        if let Some(count) = find_outside(counts, 0, i64::MAX).map(|place| counts[place]) {
            return Err(fault!(Argument, "a count cannot be negative, but one is {count}"));
        }
        if let [count] = *counts {
            // Single elements, and pixels of three bytes, are repeated by vectors only along a row.
            let repeated: usize = source.shape()[axis + 1..].iter().product();
            let is_small = repeated == 1 || repeated < 4 / source.itemsize() && !source.has_near_pixels();
            let source = source.copied_if(is_small && source.is_scattered() && source.layout().run().1 != 0)?;
            let times = |own| if own == axis { limited(count) } else { 1 };
            let factors = |own: usize| [(source.shape()[own], source.strides()[own]), (times(own), 0)];
            return source.copy_factored(&(0..source.ndim()).map(factors).collect::<Dims<_>>());
        }
        if source.ndim() == 1 {
            return runs(&source.ascontiguousarray()?, counts);
        }
        source.take(runs(&NDArray::arange(0, extent as i32, 1, DType::Int32)?, counts)?, Some(axis as isize))
    }

    /// A copy whose every axis is an outer and an inner one merged, each given by its extent and its stride here.
    fn copy_factored(&self, axes: &[[(usize, isize); 2]]) -> Result<NDArray> {
        let shape: Dims<usize> = axes.iter().map(|[outer, inner]| outer.0.saturating_mul(inner.0)).collect();
        if checked_size(&shape)? == 0 {
            return NDArray::unwritten(&shape, self.dtype(), Order::C);
        }
        // Without the unit factors, the limit on the size keeps the rank within its own.
        let (extents, strides) = axes.as_flattened().iter().copied().filter(|factor| factor.0 > 1).unzip();
        self.with_layout(self.layout().derive(extents, strides, 0)?).read_only().copy()?.reshaped(&shape, Order::C)
    }

    /// A copy with the elements moved `shifts` places along `axes`, or along the flattened array, and round the end.
    ///
    /// A list of one stands for as many as the other has.
    pub fn roll(&self, shifts: &[isize], axes: Option<&[isize]>) -> Result<NDArray> {
        named("roll", || {
            let Some(axes) = axes else {
                return self.along(None)?.0.roll(shifts, Some(&[0]))?.reshaped(self.shape(), Order::C);
            };
            let count = if shifts.len() == 1 { axes.len() } else { shifts.len() };
            ensure!(axes.len() == count || axes.len() == 1, Shape, "shifts {shifts:?} do not pair with axes {axes:?}");
            let mut totals = Dims::from_elem(0, self.ndim());
            for (&shift, &axis) in shifts.iter().cycle().zip(axes.iter().cycle()).take(count) {
                let axis = resolve_axis(axis, self.ndim())?;
                let extent = self.shape()[axis].max(1);
                totals[axis] = (totals[axis] + shift.rem_euclid(extent as isize) as usize) % extent;
            }
            let result = NDArray::unwritten(self.shape(), self.dtype(), Order::C)?;
            if result.size() > 0 {
                rotate(&result, self, &totals)?;
            }
            Ok(result)
        })
    }

    /// For each vector, a grid of its values, with an axis for every vector. `sparse` leaves the other axes at 1.
    pub fn meshgrid(vectors: &[NDArray], indexing: Indexing, sparse: bool) -> Result<Vec<NDArray>> {
        named("meshgrid", || {
            let rank = vectors.len();
            let axis_of = |place| if indexing == Indexing::Xy && rank > 1 && place < 2 { 1 - place } else { place };
            let shape: Dims<usize> = (0..rank).map(|axis| vectors[axis_of(axis)].size()).collect();
            let grid = |(place, vector): (usize, &NDArray)| {
                let mut own = Dims::from_elem(1, rank);
                own[axis_of(place)] = vector.size();
                vector.reshaped(&own, Order::C)?.broadcast_to(if sparse { &own } else { &shape })?.copy()
            };
            vectors.iter().enumerate().map(grid).collect()
        })
    }
}

/// A count, or the first that is too large for an array.
fn limited(count: i64) -> usize {
    count.min(MAX_SIZE as i64 + 1) as usize
}

/// Each element of a contiguous vector, as often as its count says, which is not negative.
fn runs(vector: &NDArray, counts: &[i64]) -> Result<NDArray> {
    let (values, size, part_len) =
        (vector.elements::<u8>(), vector.itemsize(), counts.len().div_ceil(PARTS).max(PARTS));
    let own = |part: usize| &counts[part * part_len..counts.len().min((part + 1) * part_len)];
    uneven::from_parts(
        vector.dtype(),
        counts.len().div_ceil(part_len),
        counts.len() as u64 * RUN_COST,
        &|part| limited(own(part).iter().map(|&count| limited(count) as i64).sum()),
        // SAFETY: the part has just been counted.
        &|part, target| unsafe { repeat(size, values[part * part_len * size..].as_ptr(), own(part), target) },
    )
}

/// Copies `source` with its first axes rotated by `shifts`, as two blocks for each.
fn rotate(target: &NDArray, source: &NDArray, shifts: &[usize]) -> Result<()> {
    let Some(axis) = shifts.iter().rposition(|&shift| shift > 0) else { return target.assign(source) };
    let (extent, shift) = (source.shape()[axis], shifts[axis]);
    let [last, first] = [source.section(axis, extent - shift..extent)?, source.section(axis, 0..extent - shift)?];
    let is_only_shift = shifts[..axis].iter().all(|&shift| shift == 0);
    if is_only_shift && join_short_rows(target, axis, [&last, &first]) {
        return Ok(());
    }
    rotate(&target.section(axis, 0..shift)?, &last, &shifts[..axis])?;
    rotate(&target.section(axis, shift..extent)?, &first, &shifts[..axis])
}
