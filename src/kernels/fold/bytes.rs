//! Sums of many bytes, which stay in 16-bit lanes for as long as those hold them.

use std::mem::MaybeUninit;

use bytemuck::cast;

use super::{BAND, Fold, MOST_RESULTS, bands, fold_rows, sum};
use crate::dtype::DType;
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, fold_lanes, last_bytes, u8x16, u16x8, u32x4, unrolled};

/// The fewest values that repay the widening of their result.
pub(crate) const LEAST_BYTES: usize = 64;
/// The most bytes whose sum a lane holds.
const MOST_TERMS: usize = 256;
/// Adjacent short rows are read as one of about this many bytes.
const WIDE_ROW: usize = 256;

/// The `uint64` sum of `uint8` or `uint16` values, or the count of the true ones among `bool` values.
pub(crate) fn sum_of_bytes(dtype: DType) -> &'static dyn Fold {
    match dtype {
        DType::Bool => &ByteSum { greatest: 1, size: 1 },
        DType::UInt8 => &ByteSum { greatest: u8::MAX, size: 1 },
        _ => &ByteSum { greatest: u8::MAX, size: 2 },
    }
}

struct ByteSum {
    /// A greater byte counts as this.
    greatest: u8,
    /// The bytes in a value. With two, the odd ones count 256 times.
    size: usize,
}

/// The wrapped sums of whole lanes, and the sums of their odd bytes. Together they give those of the even ones.
type Sums = [u16x8; 2];

#[inline(always)]
fn add([lanes, odd]: Sums, bytes: u8x16) -> Sums {
    [lanes + cast::<_, u16x8>(bytes), odd + (cast::<_, u16x8>(bytes) >> 8_u32)]
}

#[inline(always)]
fn even_and_odd([lanes, odd]: Sums) -> [u16x8; 2] {
    [lanes - (odd << 8_u32), odd]
}

// SAFETY, for every method: the trait's.
#[allow(unsafe_op_in_unsafe_fn)]
impl ByteSum {
    unsafe fn sum_of_row(&self, row: *const u8, cols: usize) -> u64 {
        let odd_shift = 8 * (self.size as u32 - 1);
        if cols < 16 {
            return (0..cols)
                .map(|col| u64::from(self.greatest.min(*row.add(col))) << (col as u32 % 2 * odd_shift))
                .sum();
        }
        let greatest = u8x16::splat(self.greatest);
        let read = |at: usize| u8x16::read(row.add(at)).min(greatest);
        let (mut sums, mut total) =
            (add([u16x8::ZERO; 2], read(cols - 16) & last_bytes::<u8x16>(cols % 16)), u32x4::ZERO);
        let mut at = 0;
        while at + 16 <= cols {
            let end = cols.min(at + 16 * MOST_TERMS - 64);
            while at + 64 <= end {
                (sums, at) = (add(add(add(add(sums, read(at)), read(at + 16)), read(at + 32)), read(at + 48)), at + 64);
            }
            while at + 16 <= end {
                (sums, at) = (add(sums, read(at)), at + 16);
            }
            let [even, odd] = even_and_odd(std::mem::take(&mut sums));
            let widened = |pairs: u32x4| (pairs & u32x4::splat(0xffff)) + (pairs >> 16_u32);
            total += widened(cast(even)) + (widened(cast(odd)) << odd_shift);
        }
        fold_lanes(total, |a, b| a + b).into()
    }

    /// Adds at most [`MOST_TERMS`] rows of `width` bytes to `totals`, going round those if they are fewer.
    #[inline(never)]
    unsafe fn add_columns(&self, totals: &mut [u64], values: Rows, rows: usize, width: usize) {
        let (greatest, pairs) = (u8x16::splat(self.greatest), width / 32);
        // The last pair of vectors steps back to end with the row.
        let count = if width < 32 { 0 } else { width.div_ceil(32) };
        let mut room = MaybeUninit::<[[Sums; 2]; 2 * MOST_RESULTS / 32]>::uninit();
        let start = room.as_mut_ptr().cast::<[Sums; 2]>();
        assert!(width <= 2 * MOST_RESULTS);
        start.write_bytes(0, count.max(1));
        let sums = std::slice::from_raw_parts_mut(start, count.max(1));
        for (band, rows) in bands(values, rows) {
            for (pair, sums) in sums[..count].iter_mut().enumerate() {
                let start = band.start.add((32 * pair).min(width - 32));
                *sums = fold_rows(
                    (Rows { start, ..band }, rows),
                    *sums,
                    #[inline(always)]
                    |sums, start| unrolled(|n| add(sums[n], u8x16::read(start.add(16 * n)).min(greatest))),
                );
            }
        }
        for sums in sums[..count].as_flattened_mut() {
            let [even, odd] = even_and_odd(*sums);
            *sums = even.interleave(odd);
        }
        let columns: &mut [u16] = bytemuck::cast_slice_mut(sums);
        if width < 32 {
            for row in (0..rows).map(|row| values.row(row)) {
                (0..width).for_each(|col| columns[col] += u16::from(self.greatest.min(*row.add(col))));
            }
        } else {
            columns.copy_within(32 * count - width % 32..32 * count, 32 * pairs);
        }
        let period = totals.len();
        for (mut col, total) in totals.iter_mut().enumerate() {
            let mut sum = u32::from(*columns.get_unchecked(col));
            while col + period < width {
                col += period;
                sum += u32::from(*columns.get_unchecked(col));
            }
            *total += u64::from(sum);
        }
    }
}

#[allow(unsafe_op_in_unsafe_fn)]
impl Fold for ByteSum {
    fn value_size(&self) -> usize {
        self.size
    }

    fn partial_size(&self) -> usize {
        self.size * size_of::<u64>()
    }

    fn least_row(&self) -> usize {
        16 / self.size
    }

    fn most_cols(&self) -> usize {
        if self.size == 1 { 1 << 20 } else { 1 << 16 }
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        (0..rows).for_each(|row| *partials.cast::<u64>().add(row) = self.sum_of_row(values.row(row), cols * self.size));
    }

    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, _: usize) {
        let (results, cols) = (cols, cols * self.size);
        partials.write_bytes(0, cols * size_of::<u64>());
        let totals = std::slice::from_raw_parts_mut(partials.cast::<u64>(), cols);
        let most_together = if values.stride == cols as isize { WIDE_ROW.div_ceil(cols) } else { 1 };
        let mut done = 0;
        while done < rows {
            let together =
                most_together.min((rows - done).div_ceil(BAND).max(32_usize.div_ceil(cols))).min(rows - done);
            let count = MOST_TERMS.min((rows - done) / together);
            let wide = Rows::new(values.row(done), values.stride * together as isize);
            self.add_columns(totals, wide, count, together * cols);
            done += count * together;
        }
        if self.size == 2 {
            (0..results).for_each(|col| totals[col] = totals[2 * col] + (totals[2 * col + 1] << 8));
        }
    }

    unsafe fn merge(&self, partials: *mut u8, later: *const u8, count: usize) {
        sum(DType::UInt64).merge(partials, later, count);
    }
}
