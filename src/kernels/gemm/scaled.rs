//! The product of a few rows and a matrix, whose rows are scaled and added up where they lie.

use std::array::from_fn;

use bytemuck::Zeroable;

use super::matrix::{read, write};
use super::product::{Batch, Product, Sums};
use super::{Factor, Matrix, Scratch, piece};
use crate::error::Result;
use crate::kernels::cursor::Cursor;
use crate::parallel;
use crate::simd::{Vector, unrolled, update, written_out};

/// With more rows in `a`, packing `b` pays.
const MOST_ROWS: usize = 8;
/// The most rows of `b` in one pass. Sums start afresh in each, which bounds their rounding error.
const PASS_DEPTH: usize = 1024;
/// The most bytes of results in one task. They stay in the first-level cache.
const TASK_BYTES: usize = 12 * 1024;
const UNROLL: usize = 4;
/// Rows of `b` of up to this many elements are summed in registers. No task has fewer, unless it has them all.
const SHORT_ROW: usize = 64;
/// The short rows that are summed before the sums are set aside. They stay in the first-level cache.
const BAND: usize = 64;

pub(super) fn suits<T: Factor>(product: &Product<'_, T>) -> bool {
    let Product { a, b, .. } = product;
    let has_long_rows = |least| b.column_stride == 1 && b.row_stride != 1 && b.columns >= least;
    match a.rows {
        1 => has_long_rows(T::LANES) || b.rows < T::LANES,
        rows => rows <= MOST_ROWS && has_long_rows(32 * T::LANES),
    }
}

/// Computes a batch whose matrices are not empty.
pub(super) fn run<T: Factor>(batch: &Batch<'_, T>) -> Result<()> {
    let Product { a, b, .. } = batch.first;
    let (m, depth, n) = (a.rows, b.rows, b.columns);
    let work = batch.len() as u64 * ((depth + 8) as u64 * (n + 1) as u64).min(1 << 30) * (m as u64 + 3);
    let threads = parallel::threads_for(work * size_of::<T>() as u64 / 2);
    let most_columns =
        n.div_ceil(threads.div_ceil(batch.len())).clamp(SHORT_ROW, TASK_BYTES / size_of::<T>() / m.max(2));
    let columns = n.div_ceil(n.div_ceil(most_columns)).next_multiple_of(T::LANES);
    let blocks = n.div_ceil(columns);
    let threads = threads.min(batch.len() * blocks);

    let later_len = if depth > PASS_DEPTH { m * columns } else { 0 };
    let staged_len = if b.column_stride == 1 { 0 } else { depth * columns };
    let mut scratch = Scratch::<T>::for_threads(threads, m * columns + later_len + staged_len)?;
    parallel::for_each_with(&mut scratch.parts(threads), batch.len() * blocks, |room, task| {
        let (product, block) = (batch.get(task / blocks), piece(task % blocks, columns, n));
        let (values, room) = room.split_at_mut(m * columns);
        let (later, staged) = room.split_at_mut(later_len);
        let b = product.b.block(0..depth, block.clone()).with_contiguous_rows(staged);
        for pass in (0..depth.div_ceil(PASS_DEPTH)).map(|pass| piece(pass, PASS_DEPTH, depth)) {
            let sums = if pass.start == 0 { &mut *values } else { &mut *later };
            let (a, b) = (product.a.block(0..m, pass.clone()), b.block(pass.clone(), 0..b.columns));
            if m == 1 && (T::LANES..=SHORT_ROW).contains(&n) {
                sum_short_rows(a, b, sums)
            } else {
                sum_scaled_rows(a, b, sums, columns)
            }
            if pass.start > 0 {
                update(values, later, |sum, more| sum + more);
            }
        }
        // SAFETY: each task has its own block of a `c`, and `Batch::new` lets us write those.
        unsafe { product.write(Sums { rows: 0..m, columns: block, stride: columns, values }, None) };
    });
    Ok(())
}

/// Sets `sums` to `a · b`, where `a` is one row and those of `b` have at least a vector.
#[inline(never)]
fn sum_short_rows<T: Factor>(a: Matrix<'_, T>, b: Matrix<'_, T>, sums: &mut [T]) {
    assert!(a.columns == b.rows && b.column_stride == 1 && (T::LANES..=SHORT_ROW).contains(&b.columns));
    let (zero, last, strips) = (T::Vector::zeroed(), b.columns - T::LANES, b.columns.div_ceil(2 * T::LANES));
    // A strip is two vectors wide. The last ones step back to end with the row.
    let starts = |strip: usize| [last.min(2 * strip * T::LANES), last.min((2 * strip + 1) * T::LANES)];
    let mut totals = [[zero; 2]; SHORT_ROW / 4];
    for band in (0..b.rows.div_ceil(BAND)).map(|band| piece(band, BAND, b.rows)) {
        for (strip, totals) in totals[..strips].iter_mut().enumerate() {
            let [left, right] = starts(strip);
            let (mut scale, mut line, mut rows) = (a.at(0, band.start), b.at(band.start, left), band.len());
            let mut chains = [[zero; 2]; 4];
            'rows: loop {
                written_out!(for chain in ..4 => {
                    // SAFETY: this is a row of the band.
                    let (factor, vectors) = unsafe { ((*scale).splat(), [read(line), read(line.add(right - left))]) };
                    chains[chain] = unrolled(|n| chains[chain][n] + factor * vectors[n]);
                    if rows == chain + 1 {
                        break 'rows;
                    }
                    (scale, line) = (scale.wrapping_offset(a.column_stride), line.wrapping_offset(b.row_stride));
                });
                rows -= 4;
            }
            *totals = unrolled(|n| totals[n] + ((chains[0][n] + chains[1][n]) + (chains[2][n] + chains[3][n])));
        }
    }
    for vector in 0..2 * strips {
        totals[vector / 2][vector % 2].store(&mut sums[starts(vector / 2)[vector % 2]..]);
    }
}

/// Sets `sums`, whose rows are `stride` apart, to `a · b`. Rows of `b` go four at a time, one from each
/// quarter, as memory serves a few long streams best.
#[inline(never)]
fn sum_scaled_rows<T: Factor>(a: Matrix<'_, T>, b: Matrix<'_, T>, sums: &mut [T], stride: usize) {
    sums.fill(T::zeroed());
    let (whole, quarter) = (b.columns - b.columns % T::LANES, b.rows / 4);
    for first in 0..quarter {
        let lines: [&[T]; 4] = from_fn(|step| b.row(first + step * quarter));
        let scales = |row: usize| -> [T; 4] { from_fn(|step| a.get(row, first + step * quarter)) };
        for (pair, sums) in sums.chunks_mut(2 * stride).enumerate() {
            match sums.split_at_mut(stride) {
                (only, []) => add_four(&lines, [scales(2 * pair)], [only]),
                (upper, lower) => add_four(&lines, [scales(2 * pair), scales(2 * pair + 1)], [upper, lower]),
            }
        }
        // The last columns are rounded as the others, so that it does not matter where a block ends.
        for column in whole..b.columns {
            for (row, sums) in sums.chunks_exact_mut(stride).enumerate() {
                let [p, q, r, s] = from_fn(|step| a.get(row, first + step * quarter) * lines[step][column]);
                sums[column] = sums[column] + ((p + q) + (r + s));
            }
        }
    }
    for step in 4 * quarter..b.rows {
        for (row, sums) in sums.chunks_exact_mut(stride).enumerate() {
            let scale = a.get(row, step).splat();
            update(sums, b.row(step), |sum, b| sum + scale * b);
        }
    }
}

/// Adds the whole vectors of four `lines` of one length, times their `scales`, to each row of `sums`.
#[inline(never)]
fn add_four<T: Factor, const ROWS: usize>(lines: &[&[T]; 4], scales: [[T; 4]; ROWS], mut sums: [&mut [T]; ROWS]) {
    let len = lines[0].len();
    assert!(lines.iter().all(|line| line.len() == len) && sums.iter().all(|sums| sums.len() >= len));
    let scales: [[T::Vector; 4]; ROWS] = from_fn(|row| from_fn(|step| scales[row][step].splat()));
    let (lines, sums): ([_; 4], [_; ROWS]) =
        (from_fn(|step| lines[step].as_ptr()), from_fn(|row| sums[row].as_mut_ptr()));
    let (mut cursor, mut left) = (Cursor::new(), len / T::LANES);
    loop {
        written_out!(for vector in ..UNROLL => {
            if left == vector {
                return;
            }
            // SAFETY: `vector` is below the number of whole vectors that every slice has left.
            unsafe {
                let b: [_; 4] = from_fn(|step| read(lines[step].wrapping_byte_add(cursor.bytes).add(vector * T::LANES)));
                for row in 0..ROWS {
                    let (a, sum) = (scales[row], sums[row].wrapping_byte_add(cursor.bytes).add(vector * T::LANES));
                    write(sum, read(sum) + ((a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])));
                }
            }
        });
        cursor.advance(16 * UNROLL);
        left -= UNROLL;
    }
}
