//! A plain fold down the columns of many small matrices, such as sets of points or the windows of an image.

use std::array::from_fn;
use std::hint::black_box;
use std::mem::MaybeUninit;

use bytemuck::cast;

use super::{Combine, Fold, Patch, Quarters};
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, swizzle, u8x16, u32x4, u64x2, unrolled, written_out};

/// The most values in one of the matrices. A larger one repays a tile of its own.
pub(crate) const MOST_STACKED: usize = 3072;
/// The most rows that are folded one after another, which bounds rounding drift.
const CHAIN: usize = 16;
/// The room for matrices that have been folded into fewer rows.
const ROOM_BYTES: usize = 16 * 1024;

/// Matrices of at least two rows, which have at least eight bytes.
#[derive(Clone, Copy)]
pub(crate) struct Stack {
    /// The first row of each.
    matrices: Rows,
    count: usize,
    rows: usize,
    row_stride: usize,
    row_bytes: usize,
}

/// [`Fold::down_stack`] of the fold that combines by `C`, for vectors of at most four lanes.
///
/// Four matrices go together, one from each quarter. A row that fills no vector is read along with what follows it.
#[inline(always)]
pub(super) unsafe fn down_stack<V: Vector, C: Combine>(results: Rows, stack: &Stack) {
    let Stack { matrices, count, rows, row_stride, row_bytes } = *stack;
    let (last_row, last_vector) = ((rows - 1) * row_stride, row_bytes.saturating_sub(16));
    // Nothing follows the last row, so there the vector ends with the row, and is shifted.
    let surplus = if V::LANES == 4 { 16_usize.saturating_sub(row_bytes) } else { 0 };
    let shift = black_box(u8x16::from_array(from_fn(|byte| byte as u8)) + u8x16::splat(surplus as u8));
    let [mut sources, mut targets] = [Quarters::new(matrices, count), Quarters::new(results, count)];
    loop {
        let mut col = 0;
        // SAFETY: the caller's. Two rows fill a vector, so each lies within its matrix.
        unsafe {
            loop {
                let mut four = Rows { start: sources.rows.start.add(col), ..sources.rows };
                let (mut totals, end) = ([V::splat(C::identity()); 4], four.start.add(last_row));
                loop {
                    totals = unrolled(|part| C::combine(totals[part], V::read(four.row(part))));
                    four.start = four.start.add(row_stride);
                    if four.start == end {
                        break;
                    }
                }
                written_out!(for part in ..4 => {
                    let (last, target) = (four.row(part).sub(surplus), targets.rows.row(part).add(col));
                    if surplus == 0 {
                        C::combine(totals[part], V::read(last)).write(target);
                    } else {
                        let total = C::combine(totals[part], cast(swizzle(u8x16::read(last), shift)));
                        *target.add(row_bytes - 4).cast() = cast::<V, u32x4>(total).lane(2);
                        target.cast::<u64>().write_unaligned(cast::<V, u64x2>(total).lane(0));
                    }
                });
                if col == last_vector {
                    break;
                }
                col = last_vector.min(col + 16);
            }
        }
        targets.advance();
        if !sources.advance() {
            break;
        }
    }
}

/// Reads each row as a matrix of `count` columns, which `plain` folds down. Their results count as one wide result.
///
/// A tile has to have whole matrices.
pub(crate) struct Channels<'a> {
    pub(crate) plain: &'a dyn Fold,
    pub(crate) count: usize,
}

// SAFETY, for every block below: that of `Fold`.
impl Channels<'_> {
    /// Many rows are first read as fewer, longer ones.
    #[inline(never)]
    unsafe fn fold(&self, results: Rows, matrices: Rows, count: usize, rows: usize) {
        let row_bytes = self.partial_size();
        if rows <= CHAIN {
            let stack = Stack { matrices, count, rows, row_stride: row_bytes, row_bytes };
            return unsafe { self.plain.down_stack(results, &stack) };
        }
        let mut room = MaybeUninit::<[u8x16; ROOM_BYTES / 16]>::uninit();
        let abreast = rows.div_ceil(CHAIN);
        let (row_stride, longer) = (abreast * row_bytes, rows % abreast * row_bytes);
        let (folded, batch) =
            (Rows::new(room.as_mut_ptr().cast(), row_stride as isize), ROOM_BYTES / row_stride / 4 * 4);
        for first in (0..count).step_by(batch) {
            let (count, rows) = (batch.min(count - first), rows / abreast);
            // The last long row may be partial, so the columns that it has are one row longer than the others.
            for (bytes, rows) in [(0..longer, rows + 1), (longer..row_stride, rows)] {
                let matrices = Rows::new(matrices.row(first).wrapping_add(bytes.start), matrices.stride);
                let stack = Stack { matrices, count, rows, row_stride, row_bytes: bytes.len() };
                if !bytes.is_empty() {
                    unsafe { self.plain.down_stack(Rows::new(folded.start.add(bytes.start), folded.stride), &stack) };
                }
            }
            unsafe { self.fold(Rows::new(results.row(first), results.stride), folded, count, abreast) };
        }
    }
}

impl Fold for Channels<'_> {
    fn value_size(&self) -> usize {
        self.plain.value_size()
    }

    fn partial_size(&self) -> usize {
        self.count * self.value_size()
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        unsafe { self.fold(Rows::new(partials, self.partial_size() as isize), values, rows, cols / self.count) }
    }

    unsafe fn down_columns(&self, _: *mut u8, _: Rows, _: usize, _: usize, _: usize) {
        unreachable!()
    }

    unsafe fn finish(&self, results: *mut u8, _: *mut u8, patch: Patch) -> bool {
        unsafe { patch.fold(self, results, 0) };
        true
    }
}
