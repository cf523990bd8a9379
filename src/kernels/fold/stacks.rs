//! A fold down the columns of many small matrices, such as sets of points or the windows of an image.

use std::array::from_fn;
use std::hint::black_box;
use std::mem::MaybeUninit;

use bytemuck::cast;

use super::{Ending, Fold, Patch, Quarters};
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, swizzle, u8x16, u32x4, unrolled, written_out};

/// The most values in one of the matrices. A larger one repays a tile of its own.
pub(crate) const MOST_STACKED: usize = 3072;
/// The most rows that are summed one after another, which bounds rounding drift.
pub(crate) const CHAIN: usize = 16;
/// Smaller matrices stream as they are walked.
const LEAST_FETCHED: usize = 1024;
/// The room for matrices that have been folded into fewer rows.
const ROOM_BYTES: usize = 16 * 1024;

/// Matrices of at least two rows, which have at least eight bytes.
#[derive(Clone, Copy)]
pub(crate) struct Stack<'a> {
    /// The first row of each.
    matrices: Rows,
    count: usize,
    pub(crate) rows: usize,
    row_stride: usize,
    row_bytes: usize,
    /// How much of each is to be [`fetch`]ed before it is walked.
    fetched_bytes: usize,
    pub(crate) ending: &'a Ending,
}

/// A vector of columns in each of four matrices. A row that fills no vector is read along with what follows it.
#[derive(Clone, Copy)]
pub(crate) struct Columns {
    tops: Rows,
    row_stride: usize,
    /// The bytes by which a vector is longer than a row, and the shuffle that drops so many.
    surplus: usize,
    shift: u8x16,
}

// SAFETY, for both blocks: the caller's. Two rows fill a vector, so each lies within its matrix.
impl Columns {
    /// The columns without their first `rows` rows.
    #[inline(always)]
    pub(crate) fn below(self, rows: usize) -> Self {
        Self { tops: Rows { start: self.tops.start.wrapping_add(rows * self.row_stride), ..self.tops }, ..self }
    }

    /// The columns of the rows that are so far `apart`.
    #[inline(always)]
    pub(crate) fn every(self, apart: usize) -> Self {
        Self { row_stride: apart * self.row_stride, ..self }
    }

    /// Folds the first `rows` rows: at least one, and not the last of a matrix.
    #[inline(always)]
    pub(crate) unsafe fn fold_first<V: Vector, A>(
        mut self,
        rows: usize,
        mut total: A,
        take: impl Fn(A, [V; 4]) -> A,
    ) -> A {
        let end = self.below(rows).tops.start;
        loop {
            total = take(total, unrolled(|part| unsafe { V::read(self.tops.row(part)) }));
            self = self.below(1);
            if self.tops.start == end {
                return total;
            }
        }
    }

    /// Folds all of the `rows` rows, which are at least two.
    #[inline(always)]
    pub(crate) unsafe fn fold<V: Vector, A>(self, rows: usize, total: A, take: impl Fn(A, [V; 4]) -> A + Copy) -> A {
        unsafe {
            let (total, Self { tops, surplus, shift, .. }) =
                (self.fold_first(rows - 1, total, take), self.below(rows - 1));
            // Nothing follows the last row, so there the vector ends with the row, and is shifted.
            let mut last: [V; 4] = unrolled(|part| V::read(tops.row(part).sub(surplus)));
            if surplus > 0 {
                last = unrolled(|part| cast(swizzle(cast(last[part]), shift)));
            }
            take(total, last)
        }
    }
}

/// Reads a byte in each cache line of four matrices, in order. The processor fetches ahead of that, and not of a walk
/// down one column after another.
#[inline(never)]
unsafe fn fetch(matrices: Rows, bytes: usize) {
    for at in (0..bytes).step_by(64) {
        // SAFETY: the caller's.
        written_out!(for part in ..4 => { unsafe { matrices.row(part).add(at).read_volatile() }; });
    }
}

impl Stack<'_> {
    /// Writes what `fold` makes of the columns, which have at most four lanes. Four matrices go together, one from
    /// each quarter. Where the results `ARE_PLACES`, each is the low 32 bits of its lane.
    ///
    /// # Safety
    /// That of [`Fold::down_stack`].
    #[inline(always)]
    pub(crate) unsafe fn walk<V: Vector, const ARE_PLACES: bool>(
        &self,
        results: Rows,
        fold: impl Fn(Columns) -> [V; 4],
    ) {
        let Self { matrices, count, row_stride, row_bytes, fetched_bytes, .. } = *self;
        let last_vector = row_bytes.saturating_sub(16);
        let surplus = if V::LANES == 4 { 16_usize.saturating_sub(row_bytes) } else { 0 };
        let shift = black_box(u8x16::from_array(from_fn(|byte| byte as u8)) + u8x16::splat(surplus as u8));
        let [mut sources, mut targets] = [Quarters::new(matrices, count), Quarters::new(results, count)];
        loop {
            if fetched_bytes >= LEAST_FETCHED {
                // SAFETY: the caller's.
                unsafe { fetch(sources.rows, fetched_bytes) };
            }
            let mut col = 0;
            loop {
                let tops = Rows { start: sources.rows.start.wrapping_add(col), ..sources.rows };
                let four = fold(Columns { tops, row_stride, surplus, shift });
                written_out!(for part in ..4 => {
                    let (target, words) = (targets.rows.row(part), cast::<V, u32x4>(four[part]));
                    // SAFETY: the caller's.
                    unsafe {
                        if ARE_PLACES && V::LANES == 2 {
                            target.add(col / 2).cast::<[u32; 2]>().write([words.lane(0), words.lane(2)]);
                        } else if surplus == 0 {
                            words.write(target.add(col));
                        } else {
                            words.write_first(target, row_bytes);
                        }
                    }
                });
                if col == last_vector {
                    break;
                }
                col = last_vector.min(col + 16);
            }
            targets.advance();
            if !sources.advance() {
                break;
            }
        }
    }
}

/// Reads each row as a matrix of `count` columns, which `inner` folds down. Their results count as one wide result.
///
/// A tile has to have whole matrices.
pub(crate) struct Channels<'a> {
    pub(crate) inner: &'a dyn Fold,
    pub(crate) count: usize,
    /// The bytes in the result of one column.
    pub(crate) result_size: usize,
    /// Whether to [`fetch`] each matrix first, which pays only beyond the cache.
    pub(crate) fetches: bool,
}

// SAFETY, for every block below: that of `Fold`.
impl Channels<'_> {
    /// Many rows of a plain fold are first read as fewer, longer ones.
    #[inline(never)]
    unsafe fn fold(&self, results: Rows, matrices: Rows, count: usize, rows: usize, ending: &Ending) {
        let row_bytes = self.count * self.value_size();
        let fetched_bytes = if self.fetches { rows * row_bytes } else { 0 };
        let Some(again) = self.inner.again().filter(|_| rows > CHAIN) else {
            let stack = Stack { matrices, count, rows, row_stride: row_bytes, row_bytes, fetched_bytes, ending };
            return unsafe { self.inner.down_stack(results, &stack) };
        };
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
                let fetched_bytes = if bytes.start == 0 { fetched_bytes } else { 0 };
                let stack = Stack {
                    matrices,
                    count,
                    rows,
                    row_stride,
                    row_bytes: bytes.len(),
                    fetched_bytes,
                    ending: &Ending::NONE,
                };
                if !bytes.is_empty() {
                    unsafe { self.inner.down_stack(Rows::new(folded.start.add(bytes.start), folded.stride), &stack) };
                }
            }
            unsafe {
                Channels { inner: again, fetches: false, ..*self }.fold(
                    Rows::new(results.row(first), results.stride),
                    folded,
                    count,
                    abreast,
                    ending,
                )
            };
        }
    }
}

impl Fold for Channels<'_> {
    fn value_size(&self) -> usize {
        self.inner.value_size()
    }

    fn partial_size(&self) -> usize {
        self.count * self.result_size
    }

    fn rows_together(&self, _: bool, _: usize) -> usize {
        4
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        unsafe { self.finish(partials, partials, Patch { values, rows, cols, along_rows: true }, &Ending::NONE) };
    }

    unsafe fn finish(
        &self,
        results: *mut u8,
        _: *mut u8,
        Patch { values, rows, cols, .. }: Patch,
        ending: &Ending,
    ) -> bool {
        unsafe { self.fold(Rows::new(results, self.partial_size() as isize), values, rows, cols / self.count, ending) };
        true
    }

    unsafe fn down_columns(&self, _: *mut u8, _: Rows, _: usize, _: usize, _: usize) {
        unreachable!()
    }
}
