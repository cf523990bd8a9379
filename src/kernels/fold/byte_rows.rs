//! Folds of short rows of bytes, such as pixels and the rows of a mask, four rows side by side.

use bytemuck::cast;

use super::walks::{Group, masked};
use super::{Combine, Fold, sum};
use crate::dtype::DType;
use crate::kernels::kernel::Rows;
use crate::kernels::strided::shuffle_table;
use crate::simd::{Vector, fold_four, inlined, last_bytes, swizzle, u8x16, u16x8, u32x4, unrolled};

/// A row of fewer bytes is short. Their sum fits 16 bits.
pub(crate) const SHORT_BYTE_ROW: usize = 256;

/// Joins the `terms` of each row into 32 bits, and has `finish` store those of four rows, from a first one.
///
/// Returns how many rows are done, as the vectors of the last few would reach too far.
///
/// # Safety
/// As for the methods of [`Fold`].
#[inline(always)]
unsafe fn abreast(
    (values, rows, cols): (Rows, usize, usize),
    identity: u8x16,
    terms: impl Fn(u8x16) -> u32x4,
    join: impl Fn(u32x4, u32x4) -> u32x4 + Copy,
    finish: impl Fn(usize, u32x4),
) -> usize {
    let (last, fresh, done) = match cols {
        16.. => (cols - 16, last_bytes((cols - 1) % 16 + 1), rows),
        _ if values.stride <= 0 => return 0,
        _ => (0, !last_bytes::<u8x16>(16 - cols), rows.saturating_sub((16 - cols).div_ceil(values.stride as usize))),
    };
    if done < 4 {
        return 0;
    }
    let mut group = Group::new(values, done, 4);
    if cols <= 4 && values.stride <= 4 {
        // One vector has four such pixels, and a shuffle gives each a lane.
        let table = shuffle_table(1, 4, [values.stride, 1], 0);
        let fresh = cast(u32x4::splat(u32::MAX >> (32 - 8 * cols)));
        loop {
            // SAFETY: as below.
            finish(group.first, terms(masked(swizzle(unsafe { u8x16::read(group.start) }, table), fresh, identity)));
            if !group.advance() {
                return done;
            }
        }
    }
    loop {
        let four = Rows { start: group.start, ..values };
        // SAFETY: the caller's. Past a row that is shorter than a vector lie later ones.
        let read = |row: usize, at: usize| unsafe { u8x16::read(four.row(row).add(at)) };
        let mut totals: [u32x4; 4] = unrolled(
            #[inline(always)]
            |row| terms(masked(read(row, last), fresh, identity)),
        );
        let mut at = 0;
        while at < last {
            totals = unrolled(
                #[inline(always)]
                |row| join(totals[row], terms(read(row, at))),
            );
            at += 16;
        }
        finish(group.first, fold_four(totals, join)[0]);
        if !group.advance() {
            return done;
        }
    }
}

/// Gives the extreme `C` of short rows of `uint8`, and returns how many are done.
///
/// # Safety
/// As for the methods of [`Fold`].
#[inline(never)]
pub(super) unsafe fn extremes<C: Combine>(results: *mut u8, values: Rows, rows: usize, cols: usize) -> usize {
    let join = inlined(
        #[inline(always)]
        |a: u32x4, b: u32x4| cast::<u8x16, u32x4>(C::combine(cast(a), cast(b))),
    );
    let finish = |row: usize, mut four: u32x4| {
        four = join(four, four >> 16_u32);
        let lowest = swizzle(cast(join(four, four >> 8_u32)), cast([[0_u8, 4, 8, 12]; 4]));
        // SAFETY: the caller's.
        unsafe { results.add(row).cast::<u32>().write_unaligned(cast::<_, u32x4>(lowest).lane(0)) };
    };
    // SAFETY: the caller's.
    unsafe { abreast((values, rows, cols), u8x16::splat(C::identity()), cast, join, finish) }
}

/// The `int32` sum of `uint8`, or the count of the true ones among `bool` values.
///
/// It is only for an array whose fastest axes are the reduced ones, and make short rows.
pub(crate) fn sum_of_short_rows(dtype: DType) -> &'static dyn Fold {
    if dtype == DType::Bool { &RowSum { most: 1 } } else { &RowSum { most: u8::MAX } }
}

struct RowSum {
    /// The greatest that a byte counts as.
    most: u8,
}

// SAFETY, for every block below: the trait's.
impl Fold for RowSum {
    fn value_size(&self) -> usize {
        1
    }

    fn partial_size(&self) -> usize {
        size_of::<u32>()
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        let (results, most) = (partials.cast::<u32>(), u8x16::splat(self.most));
        let terms = inlined(
            #[inline(always)]
            |bytes: u8x16| {
                let pairs: u16x8 = cast(bytes.min(most));
                cast((pairs & u16x8::splat(0xff)) + (pairs >> 8_u32))
            },
        );
        let finish = |row: usize, four: u32x4| unsafe {
            ((four & u32x4::splat(0xffff)) + (four >> 16_u32)).write(results.add(row).cast());
        };
        let done = unsafe { abreast((values, rows, cols), u8x16::ZERO, terms, |a, b| a + b, finish) };
        for row in done..rows {
            let bytes = unsafe { std::slice::from_raw_parts(values.row(row), cols) };
            unsafe { *results.add(row) = bytes.iter().map(|&byte| u32::from(byte.min(self.most))).sum() };
        }
    }

    unsafe fn down_columns(&self, _: *mut u8, _: Rows, _: usize, _: usize, _: usize) {
        unreachable!()
    }

    unsafe fn merge(&self, partials: *mut u8, later: *const u8, count: usize) {
        unsafe { sum(DType::UInt32).merge(partials, later, count) }
    }
}
