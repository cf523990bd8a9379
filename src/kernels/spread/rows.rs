//! The moments of each row.

use super::{Partials, moments};
use crate::kernels::fold::{Group, Quarters, across, fold_terms, for_length, narrow_columns, sum_of_four};
use crate::kernels::kernel::Rows;
use crate::simd::float::Real;
use crate::simd::{fold_four, fold_lanes, inlined, lane_of_four, last_bytes, unrolled, written_out};

/// The vectors of a shorter row all go into its pivot.
const SAMPLED_FROM: usize = 16;
/// Rows of up to this many `float32` values take a lane each, which saves them folding their lanes three times.
const MOST_TRANSPOSED: usize = 40;
/// Rows of up to this many bytes go four at a time. Each is then one chain of sums, whose rounding drifts with its length.
const MOST_IN_FOURS: usize = 1024;
/// Of rows that go four at a time, the last vector goes into the pivot, and one in each stretch of this many bytes.
const SAMPLE_STEP: usize = 64;
/// A row of more values repays the merging of the columns that it is cut into.
pub(super) const LONG_ROW: usize = 96 * 1024;
/// The most values in a pivot, unless that is less than a sixteenth of the row.
const MOST_SAMPLED: usize = 2048;

type NarrowRows<V> = unsafe fn(Partials<'_, V>, Rows, usize);

// SAFETY, for every block below: that of `Fold`.
impl<V: Real> Partials<'_, V> {
    /// Sets a result for each row.
    #[inline(never)]
    pub(super) unsafe fn set_from_rows(self, values: Rows, rows: usize, cols: usize) {
        let size = Self::SIZE;
        let sampled = if cols < SAMPLED_FROM * V::LANES { cols } else { (cols / 4).min(MOST_SAMPLED).max(cols / 16) };
        let total = |lanes: V| V::splat(fold_lanes(lanes, V::add));
        unsafe {
            let narrow: Option<NarrowRows<V>> = for_length!(cols, narrow_rows::<V>, [2, 3, 4, 5, 6, 7, 8]);
            if let Some(narrow) = narrow.filter(|_| rows >= V::LANES) {
                return narrow(self, values, rows);
            }
            if V::LANES == 4 && rows >= 4 && (8..=MOST_TRANSPOSED).contains(&cols) {
                return self.set_from_transposed_rows(values, rows, cols);
            }
            if rows >= 4 && (16..=MOST_IN_FOURS).contains(&(cols * size)) {
                return self.set_from_short_rows(values, rows, cols);
            }
            if cols < V::LANES {
                return (0..rows)
                    .for_each(|row| self.set_from_line(row, Rows::new(values.row(row), size as isize), cols));
            }
            if cols > LONG_ROW {
                return (0..rows).for_each(|row| self.set_from_long_row(row, values.row(row), cols));
            }
            // Each pivot is taken a row ahead, so that no row waits for its own.
            let mut next_pivot = V::zeroed();
            for next in 0..rows + 1 {
                let pivot = next_pivot;
                if next < rows {
                    let start = values.row(next);
                    let [sum] = fold_terms(sampled * size, V::zeroed(), V::add, |at| [V::read(start.add(at))]);
                    next_pivot = total(sum) / V::of(sampled as f64);
                }
                let Some(row) = next.checked_sub(1) else { continue };
                let start = values.row(row);
                let [distances, squares] = fold_terms(cols * size, V::zeroed(), V::add, |at| {
                    let distance = V::read(start.add(at)) - pivot;
                    [distance, distance * distance]
                });
                self.set::<true, 1>(row, [pivot], [[total(distances), total(squares)]], V::of(cols as f64));
            }
        }
    }

    /// Sets one result from a row that is read as a tile of one column, and so as several streams.
    #[inline(never)]
    unsafe fn set_from_long_row(self, index: usize, start: *mut u8, len: usize) {
        let mut room = [V::zeroed(); 2];
        let lone = Self::new(room.as_mut_ptr().cast(), 1);
        unsafe {
            lone.set_from_tile(Rows::new(start, Self::SIZE as isize), len, 1);
            self.set_moments::<true>(index, lone.get::<true>(0));
        }
    }

    /// Sets a result for each of at least four rows, a row to a lane. The outer eight values of each give its pivot.
    #[inline(never)]
    unsafe fn set_from_transposed_rows(self, values: Rows, rows: usize, cols: usize) {
        let (count, eighth) = (V::of(cols as f64), V::of(0.125));
        let (last, in_fours) = ((cols - 4) * Self::SIZE, (cols - 4 - cols % 4) * Self::SIZE);
        let mut group = Group::new(values, rows, V::LANES);
        loop {
            let four = inlined(
                #[inline(always)]
                |at: usize| -> [V; 4] {
                    let columns = unsafe { narrow_columns::<V, 4>(group.start.add(at), values.stride) };
                    unrolled(|col| columns[col])
                },
            );
            let ends = [four(0), four(last)];
            let pivot = (sum_of_four(ends[0]) + sum_of_four(ends[1])) * eighth;
            let terms = inlined(
                #[inline(always)]
                |columns: [V; 4]| {
                    let distances: [V; 4] = unrolled(|col| columns[col] - pivot);
                    [sum_of_four(distances), sum_of_four(unrolled(|col| distances[col] * distances[col]))]
                },
            );
            let add = |a: [V; 2], b: [V; 2]| [a[0] + b[0], a[1] + b[1]];
            let (mut sums, mut at) = (add(terms(ends[0]), terms(ends[1])), 4 * Self::SIZE);
            while at < in_fours {
                (sums, at) = (add(sums, terms(four(at))), at + 4 * Self::SIZE);
            }
            while at < last {
                let distance = unsafe { narrow_columns::<V, 1>(group.start.add(at), values.stride)[0] } - pivot;
                (sums, at) = (add(sums, [distance, distance * distance]), at + Self::SIZE);
            }
            unsafe { self.set::<false, 1>(group.first, [pivot], [sums], count) };
            if !group.advance() {
                break;
            }
        }
    }

    /// Sets a result for each of at least four rows of a vector or more, four at a time.
    #[inline(never)]
    unsafe fn set_from_short_rows(self, values: Rows, rows: usize, cols: usize) {
        let (last, count) = (cols * Self::SIZE - 16, V::of(cols as f64));
        let fresh = last_bytes::<V>(16 - last.wrapping_neg() % 16);
        let share = V::of(1.0 / ((last.div_ceil(SAMPLE_STEP).max(1) + 1) * V::LANES) as f64);
        let mut quarters = Quarters::new(values, rows);
        loop {
            let four = quarters.rows;
            let read = |row: usize, at: usize| unsafe { V::read(four.row(row).add(at)) };
            let (mut totals, mut at): ([V; 4], _) = (unrolled(|row| read(row, 0) + read(row, last)), SAMPLE_STEP);
            while at < last {
                (totals, at) = (unrolled(|row| totals[row] + read(row, at)), at + SAMPLE_STEP);
            }
            let totals = fold_four(totals, V::add);
            let pivots = [totals[0] * share, totals[1] * share];
            // Two rows at a time leave registers to spare.
            let mut sums = [[V::zeroed(); 4]; 2];
            written_out!(for pair in ..2 => {
                let distance = inlined(
                    #[inline(always)]
                    |n: usize, at: usize| read(2 * pair + n, at) - lane_of_four(pivots, 2 * pair + n),
                );
                let mut distances: [V; 2] = unrolled(#[inline(always)] |n| distance(n, last) & fresh);
                let (mut squares, mut at): ([V; 2], _) = (unrolled(|n| distances[n] * distances[n]), 0);
                while at < last {
                    let next: [V; 2] = unrolled(#[inline(always)] |n| distance(n, at));
                    distances = unrolled(|n| distances[n] + next[n]);
                    (squares, at) = (unrolled(|n| squares[n] + next[n] * next[n]), at + 16);
                }
                [sums[0][2 * pair], sums[0][2 * pair + 1]] = distances;
                [sums[1][2 * pair], sums[1][2 * pair + 1]] = squares;
            });
            let [distances, squares] = [fold_four(sums[0], V::add), fold_four(sums[1], V::add)];
            let sums = [[distances[0], squares[0]], [distances[1], squares[1]]];
            let write = inlined(
                #[inline(always)]
                |part: usize, four: [V; 2]| unsafe { quarters.write(self.0.row(part).cast(), four) },
            );
            if let Some(outcome) = self.1 {
                write(0, [outcome.weighted(sums[0]), outcome.weighted(sums[1])]);
            } else {
                let [early, late] = [moments(pivots[0], sums[0], count), moments(pivots[1], sums[1], count)];
                written_out!(for part in ..3 => { write(part, [early[part], late[part]]) });
            }
            if !quarters.advance() {
                break;
            }
        }
    }
}

/// Sets a result for each of at least a vector of rows. The pivot is the first value.
unsafe fn narrow_rows<V: Real, const COLS: usize>(partials: Partials<'_, V>, values: Rows, rows: usize) {
    let mut group = Group::new(values, rows, V::LANES);
    loop {
        let Group { start, first, .. } = group;
        let columns = unsafe { narrow_columns::<V, COLS>(start, values.stride) };
        let distances: [V; COLS] = unrolled(|col| columns[col] - columns[0]);
        let sums = [
            across(COLS - 1, |col| distances[col + 1], V::add),
            across(COLS - 1, |col| distances[col + 1] * distances[col + 1], V::add),
        ];
        unsafe { partials.set::<false, 1>(first, [columns[0]], [sums], V::of(COLS as f64)) };
        if !group.advance() {
            break;
        }
    }
}
