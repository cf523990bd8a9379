//! Running sums and products, and differences, along an axis.

use super::destination::{check_out, write_contiguous};
use super::elementwise::Output;
use super::operand::{Form, Operand, common_dtype};
use crate::array::NDArray;
use crate::dtype::{DType, Kind};
use crate::error::{Result, ensure, named};
use crate::kernels::scan::{self, Matrices, Scan};
use crate::layout::{Dims, Order, resolve_axis};
use crate::parallel;

/// The elements in a task.
const TASK: usize = 1 << 14;
/// The fewest columns that a thread takes of a matrix that several share.
const STRIP: usize = 64;

impl NDArray {
    /// The running sum along `axis`, or over the flattened array: `int64` or `uint64` for integers.
    pub fn cumsum(&self, axis: Option<isize>, output: Output<'_>) -> Result<NDArray> {
        named("cumsum", || self.accumulate(false, axis, output))
    }

    /// The running product along `axis`, or over the flattened array: `int64` or `uint64` for integers.
    pub fn cumprod(&self, axis: Option<isize>, output: Output<'_>) -> Result<NDArray> {
        named("cumprod", || self.accumulate(true, axis, output))
    }

    /// The differences between neighbours along `axis`, taken `n` times; for `bool`, whether they differ.
    ///
    /// `prepend` and `append` extend the axis first: each is an array, one value, or [`Operand::NONE`].
    pub fn diff(
        &self,
        n: usize,
        axis: isize,
        prepend: impl Into<Operand>,
        append: impl Into<Operand>,
    ) -> Result<NDArray> {
        let parts = [prepend.into(), self.into(), append.into()];
        named("diff", || if n == 0 { self.copy() } else { self.differences(n, axis, parts) })
    }

    fn differences(&self, n: usize, axis: isize, parts: [Operand; 3]) -> Result<NDArray> {
        let axis = resolve_axis(axis, self.ndim())?;
        let mut array = self.extended(axis, parts)?;
        if n >= array.shape()[axis] || array.size() == 0 {
            return array.section(axis, 0..array.shape()[axis].saturating_sub(n))?.copy();
        }
        // Both operands would be staged, unless they are planes of an image, which kernels follow.
        let are_planes = array.strides().contains(&1) && !array.is_scattered();
        array = array.copied_if(!array.has_long_runs() && !are_planes)?;
        for _ in 0..n {
            let len = array.shape()[axis];
            let (later, earlier) = (array.section(axis, 1..len)?, array.section(axis, 0..len - 1)?);
            array = if array.dtype() == DType::Bool { later.not_equal(earlier) } else { later.subtract(earlier) }?;
        }
        Ok(array)
    }

    /// Joins the `parts` that are given along `axis`, where one value stands for a whole edge of this array.
    fn extended(&self, axis: usize, parts: [Operand; 3]) -> Result<NDArray> {
        let (dtype, mut edge) = (common_dtype(&parts), Dims::from_slice(self.shape()));
        edge[axis] = 1;
        let given = parts.iter().filter(|part| !matches!(part.0, Form::Omitted)).map(|part| {
            let array = part.clone().into_typed(dtype)?;
            let is_alike = [0, self.ndim()].contains(&array.ndim());
            ensure!(is_alike, Shape, "cannot extend shape {:?} with shape {:?}", self.shape(), array.shape());
            if array.ndim() == 0 { array.broadcast_to(&edge) } else { Ok(array) }
        });
        let given = given.collect::<Result<Vec<_>>>()?;
        if given.len() == 1 { Ok(self.clone()) } else { NDArray::concatenate(&given, axis as isize) }
    }

    fn accumulate(&self, is_product: bool, axis: Option<isize>, output: Output<'_>) -> Result<NDArray> {
        let (mut array, axis) = self.along(axis)?;
        let dtype = output.dtype.unwrap_or(self.dtype().of_sum());
        if let Some(out) = output.out {
            check_out(out, array.shape(), dtype)?;
        }
        // Narrow integers wrap to the same bits whenever they are cut, and a sum of truths is true if it is not 0.
        let computed = if dtype.kind() == Kind::Float { dtype.computed_as() } else { dtype.of_sum() };
        if computed != dtype {
            array = array.contiguous_as(dtype, Order::C)?;
        }
        let is_ready = array.dtype() == computed && array.is_c_contiguous();
        let out = output.out.filter(|_| computed == dtype);
        let is_in_place = is_ready && out.is_some_and(|out| out.origin() == array.origin());
        let apart: &[&NDArray] = if is_ready && !is_in_place { &[&array] } else { &[] };
        let totals = write_contiguous(array.shape(), computed, out, apart, &mut |totals| {
            if !is_ready {
                totals.assign(&array)?;
            }
            scan_along(scan::running(computed, is_product), if is_ready { &array } else { totals }, axis, totals);
            Ok(())
        })?;
        match output.out {
            _ if computed == dtype => Ok(totals),
            Some(out) => out.assign(totals.astype(dtype)?).map(|()| out.clone()),
            None => totals.astype(dtype),
        }
    }
}

/// Both arrays are C-contiguous, of one shape and of the dtype of `scan`, and are either the same or apart.
fn scan_along(scan: Scan, source: &NDArray, axis: usize, target: &NDArray) {
    let (shape, size) = (source.shape(), source.itemsize());
    if source.size() == 0 {
        return;
    }
    let (count, rows, stride) = (shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product());
    let all = &Matrices { source: source.origin(), target: target.origin(), count, rows, cols: stride, stride };
    let threads = parallel::threads_for(source.size() as u64 * 3 * size as u64);
    let per_task = if stride == 1 {
        (TASK / rows).max(1).next_multiple_of(4).min(count.div_ceil(threads))
    } else {
        (TASK / rows / stride).max(1)
    };
    let across = if count < 4 * threads { parallel::threads_across(rows, stride * size, threads) } else { 1 };
    let cols = stride.div_ceil(across).next_multiple_of(STRIP);
    let strips = stride.div_ceil(cols);
    parallel::for_each(count.div_ceil(per_task) * strips, threads, move |task| {
        let (first, col) = (task / strips * per_task, task % strips * cols);
        let offset = (first * rows * stride + col) * size;
        let (source, target) = (all.source.wrapping_add(offset), all.target.wrapping_add(offset));
        // SAFETY: each task has matrices or columns of its own, within the arrays.
        unsafe {
            scan(Matrices { source, target, count: per_task.min(count - first), cols: cols.min(stride - col), ..*all })
        }
    });
}
