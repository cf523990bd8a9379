//! Long batches of small products, each in a lane of its own, so that no size or layout leaves a lane idle.

use bytemuck::Zeroable;

use super::matrix::{extent, read, write};
use super::product::{Batch, Product};
use super::{CYCLE_WORK, Factor, Matrix, Scratch};
use crate::error::Result;
use crate::kernels::strided::{self, Extent};
use crate::parallel;
use crate::simd::{unrolled, update};

/// The vectors of members whose sums are in registers together.
const VECTORS: usize = 8;
/// About how many bytes of operands one task lays out. They stay in the first-level cache.
const TASK_BYTES: usize = 24 * 1024;

/// The elements of `a`, `b` and `c`.
fn elements<T: Factor>(product: &Product<'_, T>) -> [usize; 3] {
    let Product { a, b, .. } = product;
    [a.rows * a.columns, b.rows * b.columns, a.rows * b.columns]
}

/// About the cycles that a member of `batch` takes here. Moving a vector costs about five multiplications.
pub(super) fn cycles<T: Factor>(batch: &Batch<'_, T>) -> f32 {
    let Product { a, c, .. } = batch.first;
    let [m, depth, n] = [a.rows, a.columns, c.columns].map(|len| len as f32);
    let applies = batch.inner().len >= VECTORS * T::LANES && a.columns > 0;
    if applies { (5.0 * (m * depth + depth * n + m * n) + m * depth * n) / T::LANES as f32 } else { f32::INFINITY }
}

/// Computes a batch for which this path takes the fewest [`cycles`].
pub(super) fn run<T: Factor>(batch: &Batch<'_, T>) -> Result<()> {
    let [a_len, b_len, c_len] = elements(&batch.first);
    let len = a_len + b_len + c_len * (1 + usize::from(batch.first.bias.is_some()));
    let most_members = (TASK_BYTES / size_of::<T>() / len).max(1);
    let width = most_members.min(batch.inner().len).next_multiple_of(VECTORS * T::LANES);
    let (tasks, group) = batch.groups(width);
    let threads = parallel::threads_for(batch.len() as u64 * cycles(batch) as u64 * CYCLE_WORK).min(tasks);
    let mut scratch = Scratch::<T>::for_threads(threads, len * width)?;
    parallel::for_each_with(&mut scratch.parts(threads), tasks, |room, task| {
        let (Product { a, b, bias, c }, members) = group(task);
        let (of_a, room) = room.split_at_mut(a_len * width);
        let (of_b, room) = room.split_at_mut(b_len * width);
        let (sums, of_bias) = room.split_at_mut(c_len * width);
        let lanes =
            |room: &mut [T], like, operand: usize| Lanes::new(room, like, width, members.len, members.strides[operand]);
        let (of_a, of_b, of_c) = (lanes(of_a, a, 0), lanes(of_b, b, 1), lanes(sums, c, 3));
        // SAFETY: each task has its own members, and `Batch::new` lets us write their `c`.
        unsafe {
            of_a.copy(a, Way::In);
            of_b.copy(b, Way::In);
            multiply(of_a.first, of_b.first, of_c.first, members.len);
            if let Some(bias) = bias {
                lanes(of_bias, c, 2).copy(bias, Way::In);
                update(std::slice::from_raw_parts_mut(of_c.first.at(0, 0), c_len * width), of_bias, |sum, bias| {
                    sum + bias
                });
            }
            of_c.copy(c, Way::Out);
        }
    });
    Ok(())
}

enum Way {
    In,
    Out,
}

/// One operand of some members, laid out so that each element lies beside its like in the next member.
struct Lanes<'a, T> {
    first: Matrix<'a, T>,
    members: usize,
    /// From one member to the next, in the batch.
    stride: isize,
}

impl<T: Factor> Lanes<'_, T> {
    /// Its elements are `width` apart, and in the order of those of `like`, which makes the copy one transpose.
    #[inline(never)]
    fn new(room: &mut [T], like: Matrix<'_, T>, width: usize, members: usize, stride: isize) -> Self {
        let Matrix { rows, columns, .. } = like;
        assert!(members <= width && rows * columns * width <= room.len());
        let steps = if like.row_stride == 1 { [1, rows] } else { [columns, 1] };
        // SAFETY: the elements are in `room`, which the caller leaves alone from here on.
        let first =
            unsafe { Matrix::new(room.as_mut_ptr(), [rows, columns], steps.map(|step| (step * width) as isize)) };
        Self { first, members, stride }
    }

    /// # Safety
    /// `matrix` is this operand of the first of the members, and the caller's to write if it is copied to.
    #[inline(never)]
    unsafe fn copy(&self, matrix: Matrix<'_, T>, way: Way) {
        let lanes = self.first;
        let mut extents = [
            extent::<T>(lanes.rows, lanes.row_stride, matrix.row_stride),
            extent::<T>(lanes.columns, lanes.column_stride, matrix.column_stride),
        ];
        if lanes.row_stride < lanes.column_stride {
            extents.reverse();
        }
        let members = extent::<T>(self.members, 1, self.stride);
        let (target, source, mut extents) = match way {
            Way::In => (lanes, matrix, [extents[0], extents[1], members]),
            Way::Out => (matrix, lanes, [members, extents[0], extents[1]].map(Extent::reversed)),
        };
        // SAFETY: the caller's, and the members of an operand lie in one allocation.
        unsafe { strided::copy(size_of::<T>(), target.at(0, 0).cast(), source.at(0, 0).cast(), &mut extents) }
    }
}

/// # Safety
/// The matrices are those of [`Lanes`] whose width is whole groups of [`VECTORS`], and `a` has a column.
#[inline(never)]
unsafe fn multiply<T: Factor>(a: Matrix<'_, T>, b: Matrix<'_, T>, c: Matrix<'_, T>, members: usize) {
    for first in (0..members.div_ceil(VECTORS * T::LANES)).map(|group| group * VECTORS * T::LANES) {
        for row in 0..c.rows {
            for column in 0..c.columns {
                let (mut x, mut y) = (a.at(row, 0).wrapping_add(first), b.at(0, column).wrapping_add(first));
                let mut sums = [T::Vector::zeroed(); VECTORS];
                for _ in (0..a.columns).rev() {
                    // SAFETY, here and below: the caller's.
                    sums = unrolled(|n| unsafe { sums[n] + read(x.add(n * T::LANES)) * read(y.add(n * T::LANES)) });
                    (x, y) = (x.wrapping_offset(a.column_stride), y.wrapping_offset(b.row_stride));
                }
                let to = c.at(row, column).wrapping_add(first);
                let _: [(); VECTORS] = unrolled(|n| unsafe { write(to.add(n * T::LANES), sums[n]) });
            }
        }
    }
}
