//! The product of one row or a few and a matrix, whose rows are scaled and added up where they lie.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::Zeroable;

use super::matrix::{read, write};
use super::product::{Batch, Product, Sums};
use super::tiled::panel_width;
use super::unpacked::{self, Start};
use super::{Factor, Matrix, Scratch, piece, shallow, streamed};
use crate::error::Result;
use crate::kernels::cursor::Cursor;
use crate::kernels::strided::{CACHE_WAYS, collides, is_nearly_round};
use crate::parallel;
use crate::simd::{Vector, unrolled, update, written_out};

/// With more rows in `a`, packing `b` pays.
const MOST_ROWS: usize = 20;
/// The same, if `b` has so few rows that writing `c` counts for more than reading it.
const MOST_SHALLOW_ROWS: usize = 8;
/// The most rows of `b` in one pass. Sums start afresh in each, which bounds their rounding error.
const PASS_DEPTH: usize = 1024;
/// The most bytes of a row of `b` in one task. Runs of less than a page are not fetched ahead as well.
const RUN_BYTES: usize = 6 * 1024;
/// Several rows of `a` take shorter runs, down to this, so that each thread has some tasks and a slow one delays little.
const LEAST_RUN_BYTES: usize = 2048;
const TASKS_PER_THREAD: usize = 4;
const UNROLL: usize = 4;
/// Rows of `b` of up to this many elements are summed in registers. No task has fewer, unless it has them all.
const SHORT_ROW: usize = 64;
/// The short rows that are summed before the sums are set aside. They stay in the first-level cache.
const BAND: usize = 64;
/// The long rows that several rows of `a` meet at once. Each is a stream that the processor must follow.
const STREAMS: usize = 16;
/// Rows that lie a multiple of this apart all compete for one set of the first-level cache.
const WAY_BYTES: isize = 4096;

pub(super) fn suits<T: Factor>(product: &Product<'_, T>) -> bool {
    let Product { a, b, c, .. } = product;
    let has_long_rows = |least| b.column_stride == 1 && b.row_stride != 1 && b.columns >= least;
    match a.rows {
        1 => has_long_rows(T::LANES) || b.rows < T::LANES,
        // So few rows of `b` are worth a copy if they are not contiguous, as those of a list of points are not.
        rows if b.rows <= 2 * T::LANES && c.column_stride == 1 => {
            rows <= MOST_SHALLOW_ROWS && b.columns >= 3 * T::LANES * rows
        }
        rows => {
            let most = if b.rows > shallow::MOST_DEPTH { MOST_ROWS } else { MOST_SHALLOW_ROWS };
            rows <= most && has_long_rows(3 * T::LANES * rows)
        }
    }
}

/// Computes a batch whose matrices are not empty.
pub(super) fn run<T: Factor>(batch: &Batch<'_, T>) -> Result<()> {
    let Product { a, b, bias, c } = batch.first;
    let (m, depth, n) = (a.rows, b.rows, b.columns);
    let work = batch.len() as u64 * ((depth + 8) as u64 * (n + 1) as u64).min(1 << 30) * (m as u64 + 3);
    let threads = parallel::threads_for(work * size_of::<T>() as u64 / 2);
    let share = |tasks: usize| n.div_ceil(tasks.div_ceil(batch.len()));
    let run = if m > 1 && threads > 1 { share(TASKS_PER_THREAD * threads) } else { n };
    let run = run.clamp(LEAST_RUN_BYTES / size_of::<T>(), RUN_BYTES / size_of::<T>());
    let most_columns = share(threads).clamp(SHORT_ROW, run);
    let parts = n.div_ceil(most_columns);
    let parts = if batch.len().is_multiple_of(threads) { parts } else { parallel::even_count(parts) };
    let columns = n.div_ceil(parts).next_multiple_of(if m == 1 { T::LANES } else { panel_width::<T>() });
    let blocks = n.div_ceil(columns);
    let threads = threads.min(batch.len() * blocks);

    let later_len = if depth > PASS_DEPTH { m * columns } else { 0 };
    // The rows of `b` have to be contiguous, and so do those of `a` if they are several.
    let a_len = if m > 1 && a.column_stride != 1 { m * depth.min(PASS_DEPTH) } else { 0 };
    let b_len = if b.column_stride != 1 { depth * columns } else { 0 };
    let writes_directly = m > 1 && depth <= CACHE_WAYS && c.column_stride == 1 && bias.is_none();
    let mut scratch = Scratch::<T>::for_threads(threads, m * columns + later_len + b_len + a_len)?;
    parallel::for_each_with(&mut scratch.parts(threads), batch.len() * blocks, |room, task| {
        let (product, block) = (batch.get(task / blocks), piece(task % blocks, columns, n));
        let (values, room) = room.split_at_mut(m * columns);
        let (later, room) = room.split_at_mut(later_len);
        let (b_room, a_room) = room.split_at_mut(b_len);
        // Tiles step back where the last block has no whole panel.
        let first = if m > 1 { block.start.min(block.end - panel_width::<T>()) } else { block.start };
        for pass in (0..depth.div_ceil(PASS_DEPTH)).map(|pass| piece(pass, PASS_DEPTH, depth)) {
            let sums = if pass.start == 0 { &mut *values } else { &mut *later };
            let a = product.a.block(0..m, pass.clone());
            let b = product.b.block(pass.clone(), first..block.end).with_contiguous_rows(b_room);
            if writes_directly && first == block.start {
                let (a, c) = (a.with_contiguous_rows(a_room), product.c.block(0..m, block));
                // SAFETY: each task has its own block of a `c`, and `Batch::new` lets us write those.
                return unsafe { write_in_tiles(a, b, c) };
            } else if m > 1 {
                sum_in_tiles(a.with_contiguous_rows(a_room), b, block.start - first..b.columns, sums);
            } else if (T::LANES..=SHORT_ROW).contains(&n) {
                sum_short_rows(a, b, sums);
            } else {
                sum_long_rows(a, b, sums);
            }
            if pass.start > 0 {
                update(values, later, |sum, more| sum + more);
            }
        }
        // SAFETY: as above.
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

/// Sets `c` to `a · b`. The last panel steps back to end with the columns.
///
/// # Safety
/// As for [`unpacked::compute`], but that `b` has any number of columns from a panel on.
#[inline(always)]
unsafe fn write_in_tiles<T: Factor>(a: Matrix<'_, T>, b: Matrix<'_, T>, c: Matrix<'_, T>) {
    let (width, mut done) = (panel_width::<T>(), 0);
    while done < c.columns {
        let start = done.min(c.columns - width);
        done = start + (c.columns - start) / width * width;
        let (b, c) = (b.block(0..b.rows, start..done), c.block(0..c.rows, start..done));
        // SAFETY: the caller's.
        unsafe { unpacked::compute(&Product { a, b, bias: None, c }, Start::Zero) };
    }
}

/// Sets the rows of `sums` to these `columns` of `a · b`. They have room for whole panels, and `b` has one at least.
#[inline(never)]
fn sum_in_tiles<T: Factor>(a: Matrix<'_, T>, b: Matrix<'_, T>, columns: Range<usize>, sums: &mut [T]) {
    assert!(a.columns == b.rows && a.column_stride == 1 && b.column_stride == 1);
    let (width, stride) = (panel_width::<T>(), sums.len() / a.rows);
    let (whole, rest) = (columns.len() - columns.len() % width, columns.len() % width);
    // The last panel steps back to end with the columns.
    let parts = [(columns.start..columns.start + whole, 0), (columns.end - width..columns.end, whole)];
    let all = Matrix::of_mut(sums, [a.rows, stride], stride);
    let row_bytes = b.row_stride.wrapping_mul(size_of::<T>() as isize);
    // A tile reads so many rows at once that they compete even where they drift by half a line.
    let is_streamed = (collides(row_bytes) || is_nearly_round(row_bytes, 2048, 32))
        && whole * size_of::<T>() >= streamed::LEAST_BYTES;
    let in_tiles = if row_bytes % WAY_BYTES == 0 { CACHE_WAYS } else { STREAMS };
    let streams = if is_streamed { streamed::DEPTH } else { in_tiles };
    for band in (0..b.rows.div_ceil(streams)).map(|band| piece(band, streams, b.rows)) {
        let a = a.block(0..a.rows, band.clone());
        let start = if band.start == 0 { Start::Zero } else { Start::Earlier };
        for (columns, place) in &parts[..1 + usize::from(rest > 0)] {
            let (b, c) = (b.block(band.clone(), columns.clone()), all.block(0..a.rows, *place..place + columns.len()));
            let product = Product { a, b, bias: None, c };
            // SAFETY: these are whole panels of contiguous rows, and `sums` is ours.
            unsafe {
                if is_streamed && b.rows == streamed::DEPTH && start == Start::Earlier {
                    streamed::add(&product);
                } else {
                    unpacked::compute(&product, start);
                }
            }
        }
    }
    if rest > 0 {
        sums.chunks_exact_mut(stride).for_each(|row| row.copy_within(whole + width - rest..whole + width, whole));
    }
}

/// Sets `sums` to `a · b`, where `a` is one row. Those of `b` go four at a time, one from each quarter, as memory
/// serves a few long streams best.
#[inline(never)]
fn sum_long_rows<T: Factor>(a: Matrix<'_, T>, b: Matrix<'_, T>, sums: &mut [T]) {
    sums.fill(T::zeroed());
    let (whole, quarter) = (b.columns - b.columns % T::LANES, b.rows / 4);
    for first in 0..quarter {
        let lines: [&[T]; 4] = from_fn(|step| b.row(first + step * quarter));
        let scales: [T; 4] = from_fn(|step| a.get(0, first + step * quarter));
        add_four(&lines, scales, sums);
        // The last columns are rounded as the others, so that it does not matter where a block ends.
        for column in whole..b.columns {
            let [p, q, r, s] = from_fn(|step| scales[step] * lines[step][column]);
            sums[column] = sums[column] + ((p + q) + (r + s));
        }
    }
    for step in 4 * quarter..b.rows {
        let scale = a.get(0, step).splat();
        update(sums, b.row(step), |sum, b| sum + scale * b);
    }
}

/// Adds the whole vectors of four `lines` of one length, times their `scales`, to `sums`.
#[inline(never)]
fn add_four<T: Factor>(lines: &[&[T]; 4], scales: [T; 4], sums: &mut [T]) {
    let len = lines[0].len();
    assert!(lines.iter().all(|line| line.len() == len) && sums.len() >= len);
    let a: [T::Vector; 4] = from_fn(|step| scales[step].splat());
    let (lines, sums): ([_; 4], _) = (from_fn(|step| lines[step].as_ptr()), sums.as_mut_ptr());
    let (mut cursor, mut left) = (Cursor::new(), len / T::LANES);
    loop {
        written_out!(for vector in ..UNROLL => {
            if left == vector {
                return;
            }
            // SAFETY: `vector` is below the number of whole vectors that every slice has left.
            unsafe {
                let b: [_; 4] = from_fn(|step| read(lines[step].wrapping_byte_add(cursor.bytes).add(vector * T::LANES)));
                let sum = sums.wrapping_byte_add(cursor.bytes).add(vector * T::LANES);
                write(sum, read(sum) + ((a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])));
            }
        });
        cursor.advance(16 * UNROLL);
        left -= UNROLL;
    }
}
