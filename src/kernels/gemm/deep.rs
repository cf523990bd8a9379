//! Products with few results and long sums, such as `xᵀ · x`. The sums are cut into parts, which makes
//! a batch that threads can share, and the parts are added in order.

use super::product::{Batch, BatchAxis, Product, Sums};
use super::{Elements, Factor, Matrix, Scratch, dispatch, scaled};
use crate::error::Result;

const MOST_RESULTS: usize = 4096;
const MOST_PARTS: usize = 64;
const LEAST_PART_DEPTH: usize = 1024;
/// The fewest multiplications that are worth a part.
const LEAST_PART_WORK: usize = 16 * 1024;
/// From this many results up, a few rows times a matrix have parts of this many rows of it, and elements.
const WIDE: usize = 256;
const LEAST_SCALED_DEPTH: usize = 256;
const LEAST_SCALED_PART: usize = 64 * 1024;

/// How many parts the sums of `batch` are cut into. It depends on shapes and strides alone.
pub(super) fn parts<T: Factor>(batch: &Batch<'_, T>) -> usize {
    let Product { a, b, c, .. } = batch.first;
    let results = c.rows * c.columns;
    let shares_columns = c.rows == 1 && b.row_stride == 1 && c.columns >= 64;
    if !batch.axes.is_empty() || shares_columns {
        return 1;
    }
    if scaled::suits(&batch.first) && (WIDE..=4 * MOST_RESULTS).contains(&results) {
        // Whole rows of `b` stream better than the parts of them that threads would otherwise take.
        return (a.columns / LEAST_SCALED_DEPTH)
            .min(a.columns * c.columns / LEAST_SCALED_PART)
            .clamp(1, MOST_PARTS / 4);
    }
    if results > MOST_RESULTS {
        return 1;
    }
    (a.columns / LEAST_PART_DEPTH.max(LEAST_PART_WORK / results)).clamp(1, MOST_PARTS)
}

/// Computes a batch of one.
pub(super) fn run<T: Factor>(batch: &Batch<'_, T>, parts: usize, elements: Elements) -> Result<()> {
    let Product { a, b, c, .. } = batch.first;
    let (m, depth, n) = (c.rows, a.columns, c.columns);
    let part_depth = depth / parts;
    let mut partial = Scratch::<T>::new((parts + 1) * m * n)?;
    let compute = |first: usize, part_depth: usize, len: usize, room: &mut [T]| {
        let steps = first..first + part_depth;
        let [a_stride, b_stride] = [a.column_stride, b.row_stride].map(|stride| stride * part_depth as isize);
        let axis = BatchAxis { len, strides: [a_stride, b_stride, 0, (m * n) as isize] };
        let c = Matrix::of_mut(&mut room[..len * m * n], [m, n], n);
        let part = Product { a: a.block(0..m, steps.clone()), b: b.block(steps, 0..n), bias: None, c };
        // SAFETY: the parts lie within `a` and `b`, and their results within `room`.
        dispatch(unsafe { Batch::new(part, &[axis]) }, elements)
    };
    compute(0, part_depth, parts, &mut partial)?;
    let has_rest = !depth.is_multiple_of(parts);
    if has_rest {
        compute(parts * part_depth, depth % parts, 1, &mut partial[parts * m * n..])?;
    }
    let (totals, others) = partial.split_at_mut(m * n);
    for part in others.chunks_exact(m * n).take(parts - 1 + usize::from(has_rest)) {
        (elements.kernels().merge)(totals, part);
    }
    // SAFETY: `Batch::new` lets us write `c`.
    unsafe { batch.first.write(Sums { rows: 0..m, columns: 0..n, stride: n, values: totals }, None) };
    Ok(())
}
