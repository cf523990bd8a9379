//! The folds behind `argmin` and `argmax`: the place of the first extreme, or of the first NaN.
//!
//! Flipping some bits of each value makes either a search for the greatest float or unsigned integer.

use std::marker::PhantomData;

use bytemuck::{cast, pod_read_unaligned};

use super::elementwise::with_wrapping;
use super::fold::{self, Fold};
use super::kernel::{CHUNK, Rows};
use crate::dtype::{DType, Kind};
use crate::simd::{Number, Vector, covering_starts, narrow_masks, u8x16, u32x4, unrolled};

/// The number of a row has to fit a byte.
const MOST_ROWS: usize = 255;
/// The vectors of a row that go down the columns together: one cache line.
const STREAMS: usize = 4;
/// The values that are searched with no branch in between: a bit for each.
const STRETCH: usize = 64;
/// A long row is folded in blocks of this many values, and only the best block is read twice.
const BLOCK: usize = 256;
/// The most blocks in a row.
const MOST_BLOCKS: usize = fold::MOST_COLS / BLOCK;

/// Has `run` use the fold for the place of the `greatest` value of `dtype`, or of the least.
pub(crate) fn with_fold<R>(dtype: DType, greatest: bool, run: &mut dyn FnMut(&dyn Fold) -> R) -> R {
    let extremes = if greatest { fold::maximum(dtype) } else { fold::minimum(dtype) };
    let sign = 1_u64 << (8 * dtype.itemsize() - 1);
    let reversal = if dtype.is_float() { sign } else { u64::MAX };
    let flip = if dtype.kind() == Kind::Signed { sign } else { 0 } ^ if greatest { 0 } else { reversal };
    with_wrapping!(dtype, T => {
        let flip = <T as Number>::Vector::splat(pod_read_unaligned(&flip.to_le_bytes()[..size_of::<T>()]));
        run(&Locate { extremes, flip })
    })
}

struct Locate<V> {
    extremes: &'static dyn Fold,
    flip: V,
}

/// Some partial results: their places, and then their values, flipped.
struct Partials<V: Vector> {
    places: *mut u32,
    values: *mut V::Lane,
    lanes: PhantomData<V>,
}

impl<V: Vector> Partials<V> {
    /// The room for a place, which keeps the values aligned.
    const PLACE_SIZE: usize = if V::LANES > 4 { 4 } else { size_of::<V::Lane>() };

    fn new(start: *const u8, len: usize) -> Self {
        let start = start.cast_mut();
        Self { places: start.cast(), values: start.wrapping_add(len * Self::PLACE_SIZE).cast(), lanes: PhantomData }
    }
}

/// Where `later` takes the lead from `best`.
#[inline(always)]
fn beats<V: Vector>(later: V, best: V) -> V {
    !(later.less_equal(best) | best.nan_mask())
}

/// The first place of `extreme`, which is among `values`.
#[inline(always)]
fn place_of<V: Vector>(extreme: V::Lane, values: &[V::Lane]) -> usize {
    let wanted = V::splat(extreme);
    if values.len() < CHUNK || wanted.nan_mask().first_set().is_some() {
        let is_other = |value: V::Lane| value != extreme && value.partial_cmp(&value).is_some();
        return values.iter().take_while(|&&value| is_other(value)).count();
    }
    let (last, mut start) = (values.len() - CHUNK, 0);
    loop {
        let (mut matches, end) = (0_u64, values.len().min(start + STRETCH));
        let mut next = start;
        while next < end {
            let chunk = values[next.min(last)..].as_ptr();
            // SAFETY: a whole chunk lies there.
            let mask = narrow_masks(|part| unsafe { V::read(chunk.add(part * V::LANES).cast()) }.equal(wanted));
            matches |= u64::from(mask.to_bitmask()) << (next.min(last) - start);
            next += CHUNK;
        }
        if matches != 0 || end == values.len() {
            return start + matches.trailing_zeros() as usize;
        }
        start = end.min(last);
    }
}

// SAFETY, for every block below: that of `Fold`.
impl<V: Vector> Locate<V> {
    #[inline(always)]
    fn flipped(&self, value: V::Lane) -> V::Lane {
        (V::splat(value) ^ self.flip).lane(0)
    }

    /// The extreme of a long row, and where the first block that has it starts.
    unsafe fn best_block(&self, row: *mut u8, cols: usize) -> (V::Lane, usize) {
        let mut extremes = [V::Lane::LEAST; MOST_BLOCKS + 1];
        let (whole, stride) = (cols / BLOCK, BLOCK * size_of::<V::Lane>());
        let blocks = Rows::new(row, stride as isize);
        unsafe {
            self.extremes.along_rows(extremes[..whole].as_mut_ptr().cast(), blocks, whole, BLOCK, 0);
            if let left @ 1.. = cols % BLOCK {
                self.extremes.along_rows(
                    (&raw mut extremes[whole]).cast(),
                    Rows::new(blocks.row(whole), 0),
                    1,
                    left,
                    0,
                );
            }
        }
        let mut best = (extremes[0], 0);
        for (block, &extreme) in extremes[..cols.div_ceil(BLOCK)].iter().enumerate() {
            let leads = beats(V::splat(extreme) ^ self.flip, V::splat(best.0) ^ self.flip).first_set().is_some();
            best = std::hint::select_unpredictable(leads, (extreme, block * BLOCK), best);
        }
        best
    }

    /// Does the columns of some vectors, which start at `firsts`. Unless it is `CAREFUL` it overlooks NaN, and
    /// returns false if there may have been one.
    #[inline(always)]
    unsafe fn strip<const CAREFUL: bool>(
        &self,
        found: &Partials<V>,
        values: Rows,
        rows: usize,
        firsts: [usize; STREAMS],
        first: u32,
    ) -> bool {
        let (mut best, mut best_rows) = ([V::splat(V::Lane::LEAST); STREAMS], [u8x16::ZERO; STREAMS]);
        let (mut start, mut row, mut sum, flip) = (values.start.cast::<V::Lane>(), u8x16::ZERO, V::zeroed(), self.flip);
        for _ in 0..rows {
            let next: [V; STREAMS] = unrolled(|n| unsafe { V::read(start.add(firsts[n]).cast()) } ^ flip);
            let leads: [V; STREAMS] =
                unrolled(|n| if CAREFUL { beats(next[n], best[n]) } else { best[n].less(next[n]) });
            best_rows = unrolled(|n| best_rows[n].greater_of(cast::<_, u8x16>(leads[n]) & row));
            best = unrolled(|n| if CAREFUL { best[n].maximum(next[n]) } else { best[n].greater_of(next[n]) });
            sum = sum + ((next[0] + next[1]) + (next[2] + next[3]));
            (start, row) = (start.wrapping_byte_offset(values.stride), row + u8x16::splat(1));
        }
        let _: [(); STREAMS] = unrolled(
            #[inline(always)]
            |n| unsafe {
                let places = found.places.add(firsts[n]);
                best[n].write(found.values.add(firsts[n]).cast());
                if V::LANES == 4 {
                    ((cast::<_, u32x4>(best_rows[n]) >> 24_u32) + u32x4::splat(first)).write(places.cast());
                } else {
                    record_places(places, best_rows[n], size_of::<V::Lane>(), first);
                }
            },
        );
        sum.nan_mask().first_set().is_none()
    }

    /// Does one column, value by value.
    unsafe fn column(&self, found: &Partials<V>, values: Rows, rows: usize, col: usize, first: u32) {
        let read = |row: usize| V::splat(unsafe { *values.row(row).cast::<V::Lane>().add(col) }) ^ self.flip;
        let mut best = 0;
        for row in 1..rows {
            best = if beats(read(row), read(best)).first_set().is_some() { row } else { best };
        }
        unsafe { (*found.places.add(col), *found.values.add(col)) = (first + best as u32, read(best).lane(0)) };
    }
}

/// Writes a place for each lane of `size` bytes, all of which have the number of its row.
#[inline(never)]
unsafe fn record_places(places: *mut u32, rows: u8x16, size: usize, first: u32) {
    for (lane, &row) in rows.as_array().iter().step_by(size).enumerate() {
        // SAFETY: the caller's.
        unsafe { *places.add(lane) = first + u32::from(row) };
    }
}

impl<V: Vector> Fold for Locate<V> {
    fn value_size(&self) -> usize {
        size_of::<V::Lane>()
    }

    fn partial_size(&self) -> usize {
        Partials::<V>::PLACE_SIZE + size_of::<V::Lane>()
    }

    fn counts_places(&self) -> bool {
        true
    }

    fn least_row(&self) -> usize {
        self.extremes.least_row().max(CHUNK)
    }

    fn most_rows(&self) -> usize {
        MOST_ROWS
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize) {
        let (found, is_long) = (Partials::<V>::new(partials, rows), cols > 2 * BLOCK);
        unsafe {
            if !is_long {
                self.extremes.along_rows(found.values.cast(), values, rows, cols, 0);
            }
            for row in 0..rows {
                let (extreme, start) =
                    if is_long { self.best_block(values.row(row), cols) } else { (*found.values.add(row), 0) };
                let rest = std::slice::from_raw_parts(values.row(row).cast::<V::Lane>().add(start), cols - start);
                *found.places.add(row) = (first + start + place_of::<V>(extreme, rest)) as u32;
                *found.values.add(row) = self.flipped(extreme);
            }
        }
    }

    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize) {
        let (found, width) = (Partials::<V>::new(partials, cols), STREAMS * V::LANES);
        unsafe {
            let Some(last) = cols.checked_sub(V::LANES) else {
                return (0..cols).for_each(|col| self.column(&found, values, rows, col, first as u32));
            };
            for col in (0..cols.div_ceil(width)).map(|strip| strip * width) {
                // The last vectors step back to end with the row.
                let firsts: [usize; STREAMS] = unrolled(|n| (col + n * V::LANES).min(last));
                if !self.strip::<false>(&found, values, rows, firsts, first as u32) {
                    self.strip::<true>(&found, values, rows, firsts, first as u32);
                }
            }
        }
    }

    unsafe fn merge(&self, partials: *mut u8, later: *const u8, len: usize) {
        let (best, later) = (Partials::<V>::new(partials, len), Partials::<V>::new(later, len));
        unsafe {
            if V::LANES == 4 && len >= 4 {
                return covering_starts(len, 4).for_each(|index| {
                    let values = [best.values, later.values].map(|values| values.add(index).cast::<u8>());
                    let places = [best.places, later.places].map(|places| places.add(index).cast::<u8>());
                    let leads = beats(V::read(values[1]), V::read(values[0]));
                    leads.choose(V::read(values[1]), V::read(values[0])).write(values[0]);
                    leads.choose(V::read(places[1]), V::read(places[0])).write(places[0]);
                });
            }
            for index in 0..len {
                let leads = beats(V::splat(*later.values.add(index)), V::splat(*best.values.add(index)));
                let leader = std::hint::select_unpredictable(leads.first_set().is_some(), &later, &best);
                (*best.places.add(index), *best.values.add(index)) =
                    (*leader.places.add(index), *leader.values.add(index));
            }
        }
    }
}
