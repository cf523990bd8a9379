//! Sums of many narrow integers, byte by byte. Those stay in 16-bit lanes for as long as the lanes hold them.

use std::mem::MaybeUninit;

use bytemuck::cast;

use super::{BAND, Fold, MOST_RESULTS, bands, fold_rows, sum};
use crate::dtype::DType;
use crate::kernels::kernel::Rows;
use crate::kernels::strided::copy_bytes;
use crate::simd::{Vector, fold_lanes, last_bytes, u8x16, u16x8, u32x4, unrolled};

/// The fewest values that repay the widening of their result.
pub(crate) const LEAST_BYTES: usize = 24;
/// The most bytes whose sum a lane holds.
const MOST_TERMS: usize = 256;
/// Adjacent short rows are read as one of about this many bytes.
const WIDE_ROW: usize = 256;

/// The 64-bit sum of integers of up to 32 bits, or the count of the true ones among `bool` values.
pub(crate) fn sum_of_bytes(dtype: DType) -> &'static dyn Fold {
    match dtype {
        DType::Bool => &ByteSum::<true> { pattern: 0x0101_0101, size: 1 },
        DType::UInt8 => &ByteSum::<true> { pattern: u32::MAX, size: 1 },
        DType::UInt16 => &ByteSum::<true> { pattern: u32::MAX, size: 2 },
        DType::Int8 => &ByteSum::<false> { pattern: 0x8080_8080, size: 1 },
        DType::Int16 => &ByteSum::<false> { pattern: 0x8000_8000, size: 2 },
        DType::Int32 => &ByteSum::<false> { pattern: 0x8000_0000, size: 4 },
        _ => &ByteSum::<false> { pattern: 0, size: 4 },
    }
}

/// The types of `PIXELS` have neither signs nor four bytes, and do not pay for them.
struct ByteSum<const PIXELS: bool> {
    /// For four bytes of pixels, the greatest that each counts as. For others, their sign bits: with those turned over,
    /// a value is its distance from the least.
    pattern: u32,
    /// The bytes in a value. Each counts 256 times as much as the one before it.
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
impl<const PIXELS: bool> ByteSum<PIXELS> {
    /// Reads the bytes that are added for the values at an address.
    #[inline(always)]
    unsafe fn reader(&self) -> impl Fn(*const u8) -> u8x16 + Copy {
        let pattern: u8x16 = cast(u32x4::splat(self.pattern));
        move |at| if PIXELS { u8x16::read(at).min(pattern) } else { u8x16::read(at) ^ pattern }
    }

    /// What the turned signs add to the sum of `count` values.
    fn excess(&self, count: usize) -> u64 {
        if PIXELS { 0 } else { u64::from(self.pattern >> (32 - 8 * self.size)) * count as u64 }
    }

    /// For a row that ends with a vector, even if it has fewer bytes.
    #[inline(always)]
    unsafe fn sum_of_row(&self, terms: impl Fn(*const u8) -> u8x16, row: *const u8, cols: usize) -> u64 {
        let odd_shift = if self.size > 1 { 8_u32 } else { 0 };
        let read = |at: usize| terms(row.add(at));
        let last = terms(row.add(cols).sub(16)) & last_bytes::<u8x16>(cols % 16);
        let (mut sums, mut totals) = (add([u16x8::ZERO; 2], last), [u32x4::ZERO; 2]);
        let mut at = 0;
        while at + 16 <= cols {
            let end = cols.min(at + 16 * MOST_TERMS - 64);
            while at + 64 <= end {
                (sums, at) = (add(add(add(add(sums, read(at)), read(at + 16)), read(at + 32)), read(at + 48)), at + 64);
            }
            while at + 16 <= end {
                (sums, at) = (add(sums, read(at)), at + 16);
            }
            let ([even, odd], low): ([u32x4; 2], _) =
                (cast(even_and_odd(std::mem::take(&mut sums))), u32x4::splat(0xffff));
            totals[0] += (even & low) + ((odd & low) << odd_shift);
            totals[usize::from(!PIXELS)] += (even >> 16_u32) + ((odd >> 16_u32) << odd_shift);
        }
        let total = |lanes: u32x4| u64::from(fold_lanes(lanes, |a, b| a + b));
        total(totals[0]) + if PIXELS { 0 } else { total(totals[1]) << (self.size / 4 * 16) }
    }

    /// Adds at most [`MOST_TERMS`] rows of `width` bytes to `totals`, going round those if they are fewer.
    #[inline(never)]
    unsafe fn add_columns(&self, totals: &mut [u64], values: Rows, rows: usize, width: usize) {
        let (terms, pairs) = (self.reader(), width / 32);
        // The last pair of vectors steps back to end with the row.
        let count = if width < 32 { 0 } else { width.div_ceil(32) };
        let mut room = MaybeUninit::<[[Sums; 2]; 4 * MOST_RESULTS / 32]>::uninit();
        let start = room.as_mut_ptr().cast::<[Sums; 2]>();
        assert!(width <= 4 * MOST_RESULTS);
        start.write_bytes(0, count.max(1));
        let sums = std::slice::from_raw_parts_mut(start, count.max(1));
        for (band, rows) in bands(values, rows) {
            for (pair, sums) in sums[..count].iter_mut().enumerate() {
                let start = band.start.add((32 * pair).min(width - 32));
                *sums = fold_rows(
                    (Rows { start, ..band }, rows),
                    *sums,
                    #[inline(always)]
                    |sums, start| unrolled(|n| add(sums[n], terms(start.add(16 * n)))),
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
                for (col, column) in columns.iter_mut().enumerate().take(width) {
                    let (byte, pattern) = (*row.add(col), (self.pattern >> (8 * (col % 4))) as u8);
                    *column += u16::from(if PIXELS { byte.min(pattern) } else { byte ^ pattern });
                }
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
impl<const PIXELS: bool> Fold for ByteSum<PIXELS> {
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
        let (terms, bytes, excess, mut padded) = (self.reader(), cols * self.size, self.excess(cols), [0; 16]);
        for row in 0..rows {
            let mut start = values.row(row);
            if bytes < 16 {
                let copy = padded.as_mut_ptr().add(16 - bytes);
                copy_bytes(copy, start, bytes);
                start = copy;
            }
            *partials.cast::<u64>().add(row) = self.sum_of_row(terms, start, bytes).wrapping_sub(excess);
        }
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
        let (totals, excess) = (totals.as_mut_ptr(), self.excess(rows));
        for col in (0..results).take_while(|_| self.size > 1 || excess > 0) {
            let pair = |bytes: *mut u64| *bytes + (*bytes.add(1) << 8);
            let bytes = totals.add(col * self.size);
            let total = match self.size {
                1 if !PIXELS => *bytes,
                4 if !PIXELS => pair(bytes) + (pair(bytes.add(2)) << 16),
                _ => pair(bytes),
            };
            *totals.add(col) = total.wrapping_sub(excess);
        }
    }

    unsafe fn merge(&self, partials: *mut u8, later: *const u8, count: usize) {
        sum(DType::UInt64).merge(partials, later, count);
    }
}
