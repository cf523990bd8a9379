//! The folds behind `argmin` and `argmax`: the place of the first extreme, or of the first NaN.
//!
//! Flipping some bits of each value makes either a search for the greatest float or unsigned integer.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use bytemuck::{cast, pod_read_unaligned};

use super::elementwise::with_wrapping;
use super::fold::{self, Fold};
use super::kernel::{CHUNK, Rows};
use crate::dtype::{DType, Kind};
use crate::simd::{Number, Vector, covering_starts, fold_square, narrow_masks, u8x16, u32x4, unrolled};

/// The number of a row has to fit a byte.
const MOST_ROWS: usize = 255;
/// The vectors of a row that go down the columns together: one cache line.
const STREAMS: usize = 4;
/// The values that are searched with no branch in between: a bit for each.
const STRETCH: usize = 64;
/// A long row is folded in blocks of this many values, and only the best block is read twice.
const BLOCK: usize = 256;
/// Rows of fewer values are searched side by side.
const SHORT_ROW: usize = 128;
/// The most blocks in a row.
const MOST_BLOCKS: usize = 64;
/// The values in a tile of long rows. More rows at once than that allows would outrun the prefetcher.
const TILE: usize = 32 * 1024;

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

    /// The results from `index` on.
    #[inline(always)]
    fn from(&self, index: usize) -> Self {
        Self { places: self.places.wrapping_add(index), values: self.values.wrapping_add(index), lanes: PhantomData }
    }
}

/// How many adjacent rows of `cols` values of `size` bytes are read as one, so that a few columns fill the vectors.
fn rows_as_one(cols: usize, size: usize) -> usize {
    if cols < 32 { 64 / size } else { 1 }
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

    /// Records the first place of `extreme` `within` a row, as the first of the results.
    #[inline(never)]
    unsafe fn search(&self, found: Partials<V>, extreme: V::Lane, row: *mut u8, within: Range<usize>, first: usize) {
        unsafe {
            let rest = std::slice::from_raw_parts(row.cast::<V::Lane>().add(within.start), within.len());
            *found.places = (first + within.start + place_of::<V>(extreme, rest)) as u32;
            *found.values = self.flipped(extreme);
        }
    }

    /// Gives the extreme of each block of one long row, or of several, which are then read together, block by block.
    unsafe fn fold_blocks(&self, extremes: *mut V::Lane, values: Rows, rows: usize, cols: usize) {
        let blocks = Rows::new(values.start, (BLOCK * size_of::<V::Lane>()) as isize);
        let done = if rows == 1 { cols / BLOCK } else { 0 };
        unsafe {
            if done > 0 {
                self.extremes.along_rows(extremes.cast(), blocks, done, BLOCK, 0);
            }
            for block in done..cols.div_ceil(BLOCK) {
                let (values, len) = (Rows::new(blocks.row(block), values.stride), BLOCK.min(cols - block * BLOCK));
                self.extremes.along_rows(extremes.add(block * rows).cast(), values, rows, len, 0);
            }
        }
    }

    /// The greatest of the extremes of some `blocks`, and where the first block that has it starts.
    #[inline(always)]
    fn best_block(&self, blocks: usize, extreme_of: impl Fn(usize) -> V::Lane) -> (V::Lane, usize) {
        let mut best = (extreme_of(0), 0);
        for block in 1..blocks {
            let extreme = extreme_of(block);
            let leads = beats(V::splat(extreme) ^ self.flip, V::splat(best.0) ^ self.flip).first_set().is_some();
            best = std::hint::select_unpredictable(leads, (extreme, block * BLOCK), best);
        }
        best
    }

    /// Does rows of several blocks: four at a time, one from each quarter, and then those that are left over.
    unsafe fn long_rows(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: usize) {
        let mut room = [MaybeUninit::<V::Lane>::uninit(); 4 * MOST_BLOCKS];
        let (extremes, quarter) = (room.as_mut_ptr().cast::<V::Lane>(), rows / 4);
        assert!(cols <= MOST_BLOCKS * BLOCK);
        for group in 0..quarter + rows % 4 {
            let (leader, members) = if group < quarter { (group, 4) } else { (3 * quarter + group, 1) };
            unsafe {
                let together = Rows::new(values.row(leader), values.stride.wrapping_mul(quarter as isize));
                self.fold_blocks(extremes, together, members, cols);
                for member in 0..members {
                    let extreme_of = |block: usize| *extremes.add(block * members + member);
                    let (extreme, start) = self.best_block(cols.div_ceil(BLOCK), extreme_of);
                    self.search(
                        found.from(leader + member * quarter),
                        extreme,
                        together.row(member),
                        start..cols,
                        first,
                    );
                }
            }
        }
    }

    /// Finds where short rows have the extremes that are among the `found` values, four rows at a time, with no branch
    /// on the values. There are at least four rows of a vector or more, which has four lanes.
    ///
    /// Returns false if an extreme is NaN, which equals nothing.
    #[inline(always)]
    unsafe fn short_rows(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: u32) -> bool {
        let (last, mut least) = (4 * cols - 16, u32x4::splat(1));
        // Places count down to 1 at the end of a row, so that the first match is the greatest.
        let [leading, trailing] = [cols as u32, 4].map(|top| u32x4::splat(top) - u32x4::from_array([0, 1, 2, 3]));
        for row in covering_starts(rows, 4) {
            let start = values.row(row);
            let wanted: [V; 4] = unrolled(|n| V::splat(unsafe { *found.values.add(row + n) }));
            let matched = |n: usize, at: usize, countdown: u32x4| {
                let next = unsafe { V::read(start.offset(n as isize * values.stride).add(at)) };
                cast::<_, u32x4>(next.equal(wanted[n])) & countdown
            };
            let (mut best, mut countdown, mut at): ([u32x4; 4], _, _) =
                (unrolled(|n| matched(n, last, trailing)), leading, 0);
            while at < last {
                best = unrolled(|n| best[n].greater_of(matched(n, at, countdown)));
                (countdown, at) = (countdown - u32x4::splat(4), at + 16);
            }
            let best = fold_square(&best, u32x4::greater_of);
            least = least.lesser_of(best);
            unsafe { (u32x4::splat(first + cols as u32) - best).write(found.places.add(row).cast()) };
        }
        least.equal(u32x4::ZERO).first_set().is_none()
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

    /// Does at least a vector of columns.
    #[inline(never)]
    unsafe fn strips(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: u32) {
        let (width, last) = (STREAMS * V::LANES, cols - V::LANES);
        for col in (0..cols.div_ceil(width)).map(|strip| strip * width) {
            // The last vectors step back to end with the row.
            let firsts: [usize; STREAMS] = unrolled(|n| (col + n * V::LANES).min(last));
            unsafe {
                if !self.strip::<false>(found, values, rows, firsts, first) {
                    self.strip::<true>(found, values, rows, firsts, first);
                }
            }
        }
    }

    /// Does a few columns. Where it can, it reads several rows as one, and then looks only at the leaders of those.
    unsafe fn few_columns(&self, found: &Partials<V>, values: Rows, rows: usize, cols: usize, first: u32) {
        let (size, mut room) = (size_of::<V::Lane>(), MaybeUninit::<[[V; 128]; 5]>::uninit());
        let together = rows_as_one(cols, size);
        let long_rows = if values.stride == (cols * size) as isize { rows / together } else { 0 };
        let wide = Partials::<V>::new(room.as_mut_ptr().cast(), together * cols);
        let leaders = if long_rows > 0 { together } else { 0 };
        if long_rows > 0 {
            let values = Rows::new(values.start, values.stride * together as isize);
            unsafe { self.strips(&wide, values, long_rows, together * cols, 0) };
        }
        for col in 0..cols {
            let read = |row: usize| V::splat(unsafe { *values.row(row).cast::<V::Lane>().add(col) }) ^ self.flip;
            let leader = |member: usize| unsafe { *wide.places.add(member * cols + col) as usize * together + member };
            let (mut best, mut best_value) = (0, read(0));
            for candidate in 0..leaders + rows - long_rows * together {
                let row =
                    if candidate < leaders { leader(candidate) } else { long_rows * together + candidate - leaders };
                let value = read(row);
                let [ahead, behind] =
                    [beats(value, best_value), beats(best_value, value)].map(|mask| mask.first_set().is_some());
                if ahead | (!behind & (row < best)) {
                    (best, best_value) = (row, value);
                }
            }
            unsafe { (*found.places.add(col), *found.values.add(col)) = (first + best as u32, best_value.lane(0)) };
        }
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
        self.extremes.least_row().max(if V::LANES == 4 { 8 } else { CHUNK })
    }

    fn most_cols(&self) -> usize {
        MOST_BLOCKS * BLOCK
    }

    fn most_rows(&self, cols: usize) -> usize {
        (MOST_ROWS * rows_as_one(cols, size_of::<V::Lane>())).min(TILE / cols)
    }

    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize) {
        let found = Partials::<V>::new(partials, rows);
        unsafe {
            if cols > 2 * BLOCK {
                return self.long_rows(&found, values, rows, cols, first);
            }
            self.extremes.along_rows(found.values.cast(), values, rows, cols, 0);
            let is_short = V::LANES == 4 && rows >= 4 && (4..SHORT_ROW).contains(&cols);
            if is_short && self.short_rows(&found, values, rows, cols, first as u32) {
                let (whole, rest) = std::slice::from_raw_parts_mut(found.values, rows).as_chunks_mut::<4>();
                whole.iter_mut().for_each(|lanes| (V::load(lanes) ^ self.flip).store(lanes));
                return rest.iter_mut().for_each(|value| *value = self.flipped(*value));
            }
            for row in 0..rows {
                self.search(found.from(row), *found.values.add(row), values.row(row), 0..cols, first);
            }
        }
    }

    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize) {
        let found = Partials::<V>::new(partials, cols);
        unsafe {
            if cols < V::LANES || rows > MOST_ROWS {
                self.few_columns(&found, values, rows, cols, first as u32);
            } else {
                self.strips(&found, values, rows, cols, first as u32);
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
