//! How a map is cut into tiles, above all where an operand is transposed, and in what order threads take them.

use super::plan::{self, Axes, Axis, Plan};
use super::schedule::LONG_ROW;
use crate::array::NDArray;
use crate::kernels::kernel::CHUNK;
use crate::kernels::strided;
use crate::parallel;

/// The bytes that a tile takes from each run of an operand whose fastest axis is not the output's.
const TRANSPOSED_RUN: usize = 1024;
/// The same where a kernel follows, which gains more from long rows, unless that would split a short run, or the runs
/// would collide in the cache. Even then it takes no more than so many elements.
const SHORT_TRANSPOSED_RUN: usize = 64;
const MOST_KERNEL_ROWS: usize = 256;
/// The same for runs in cache, where the rows of another input collide too. Those are slow to start, so tiles are wide.
const CROWDED_RUN: usize = 256;
/// Transposed tiles are this many times larger, as both their sides have to be long enough for memory to stream.
const GROWTH: usize = 4;
/// An operand of up to this many bytes is likely to be in cache.
const MOST_CACHED: u64 = 5 << 20;
/// A transposed tile spans further axes until it has this many elements.
const LEAST_TILE: usize = 512;
/// That of a copy takes on further rows until it has this many, as choosing its loops costs as much as a small one does.
const LEAST_COPIED: usize = 16 * 1024;

/// An input to follow instead of the output, by which `axes` are ordered, if that leaves fewer bytes to be transposed.
///
/// It is a dense stack of transposed matrices. Any other might still need staging, or would scatter the stores.
pub(super) fn lead_of_transposed(axes: &[Axis], operands: &[&NDArray]) -> Option<usize> {
    let (stack @ ([] | [_]), [rows, cols]) = axes.split_last_chunk()? else { return None };
    // Stores suffer from half the stride that loads do.
    let (mut lead, mut saved, stores_collide) = (None, 0, strided::collides(rows.strides.last()?.wrapping_mul(2)));
    for (operand, array) in operands.iter().enumerate() {
        let (size, down, across) = (array.itemsize() as isize, rows.strides[operand], cols.strides[operand]);
        let is_dense = cols.follows(rows, operand) && stack.iter().all(|axis| axis.follows(cols, operand));
        if down == size && is_dense && (strided::collides(across) || !stores_collide) {
            (lead, saved) = (Some(operand), saved + size);
        } else if down != 0 && across.abs() == size {
            saved -= size;
        }
    }
    lead.filter(|_| saved > 0)
}

/// A tile's rows, where an operand is adjacent along another axis than the walk's fastest.
#[derive(Clone, Copy)]
pub(super) struct Transposed {
    /// The axes before this one number the rows, with that operand's fastest last.
    split: usize,
    /// How many rows a tile should have, and how many it may.
    rows: usize,
    most_rows: usize,
    /// The fewest elements that it should have.
    least: usize,
    /// How many of that operand's elements fill a vector.
    lanes: usize,
    /// How many times larger than another a tile is.
    pub(super) growth: usize,
}

impl Transposed {
    /// Whether a tile takes little from each run of the operand, for a result with elements of `itemsize` bytes.
    pub(super) fn has_short_runs(self, itemsize: usize) -> bool {
        self.rows * itemsize <= SHORT_TRANSPOSED_RUN
    }
}

/// If an operand is transposed, moves its fastest axes next to the walk's, so that a tile has runs on both sides.
pub(super) fn bring_in_transposed_axes(axes: &mut Axes, operands: &[&NDArray], is_copy: bool) -> Option<Transposed> {
    let fastest_of = |axes: &[Axis], operand: usize| {
        axes.iter().map(|axis| plan::slowness(axis.strides[operand])).enumerate().min_by_key(|pair| pair.1)
    };
    // A few adjacent channels move as one element.
    let last = axes.last()?;
    let fits = |(array, &stride): (&&NDArray, &isize)| stride == array.itemsize() as isize || stride == 0;
    let has_pixels = last.len * operands[0].itemsize() <= 16 && operands.iter().zip(&last.strides).all(fits);
    let channels = if has_pixels { last.len } else { 1 };
    let (inner, outer) = axes[..axes.len() - usize::from(has_pixels)].split_last()?;
    let (operand, mut axis) = operands.iter().enumerate().find_map(|(operand, array)| {
        let (stride, (axis, fastest)) = (inner.strides[operand].unsigned_abs(), fastest_of(outer, operand)?);
        let is_transposed = stride > channels * array.itemsize() && fastest < plan::slowness(stride as isize);
        let is_image = fastest < 16 && inner.len.min(outer[axis].len) >= strided::LEAST_SIDE;
        (is_transposed && (!has_pixels || is_image)).then_some((operand, axis))
    })?;
    // Small matrices fit a tile whole, many at a time.
    if plan::count(&axes[axis..]) <= LONG_ROW {
        return None;
    }
    // Further axes make the other operands need staging too, so a kernel's tile takes them only if it would be small,
    // or would have scattered rows that fill no chunk.
    let has_runs = inner.len >= CHUNK || axis + 2 == axes.len();
    let is_roomy = !is_copy && !has_pixels && has_runs && inner.len * axes[axis].len >= LEAST_TILE;
    let is_enough = |&split: &usize| is_roomy || plan::count(&axes[split..]) >= LEAST_TILE;
    let split = (axis + 1..axes.len()).rfind(is_enough).unwrap_or(axis + 1);
    let (mut end, mut rows, along_cols) = (split, 1, fastest_of(&axes[split..], operand)?.1);
    let (size, stride) = ((channels * operands[operand].itemsize()).min(16), inner.strides[operand]);
    let collide = strided::collides(stride) && strided::collides(*axes[axis].strides.last()?);
    let are_crowded = collide && operands[operand].nbytes() <= MOST_CACHED;
    let long_run = MOST_KERNEL_ROWS.min(TRANSPOSED_RUN / size);
    let (wanted, growth) = if is_copy {
        // Rows that collide are slow to start, so both sides of their tiles are twice as long.
        let scale = if collide && !are_crowded { 2 } else { 1 };
        (scale * TRANSPOSED_RUN / size, scale * scale * GROWTH)
    } else if are_crowded && operands.len() > 2 {
        (CROWDED_RUN / size, 2 * GROWTH)
    } else if axes[axis].len <= long_run || strided::collides(stride) {
        (long_run, GROWTH)
    } else {
        (SHORT_TRANSPOSED_RUN / size, GROWTH)
    };
    // So few rows go by way of a block. That is faster from cache, and slower from memory.
    let has_block = is_copy && !has_pixels && are_crowded && strided::shares_one_set(stride);
    let most_rows = if has_block { strided::BLOCK_ROWS } else { usize::MAX };
    let (wanted, lanes) = (wanted.min(most_rows), if has_pixels { 4 } else { 16 / size });
    let least = if is_copy { LEAST_COPIED } else { LEAST_TILE };
    loop {
        rows *= axes[axis].len;
        (axis..end - 1).for_each(|index| axes.swap(index, index + 1));
        end -= 1;
        match fastest_of(&axes[..end], operand) {
            Some((next, slowness)) if !is_roomy && rows < wanted && slowness < along_cols => axis = next,
            _ => return Some(Transposed { split, rows: rows.min(wanted), most_rows, least, lanes, growth }),
        }
    }
}

/// Cuts the plan into tiles of at most `limit` elements, or else the `least_rows`: long rows, or a run of short ones.
pub(super) fn cut(plan: &mut Plan, limit: usize, long_row: usize, least_rows: usize, transposed: Option<Transposed>) {
    let has_rows = plan.axes.last().is_some_and(|axis| axis.len >= long_row);
    let (split, wanted) =
        transposed.map_or((if has_rows { plan.axes.len() - 1 } else { 0 }, 1), |tile| (tile.split, tile.rows));
    plan.split = split;
    let (rows, cols) = plan.axes.split_at_mut(split);
    let tile_cols = plan::cut(cols, limit / wanted.min(limit.isqrt()), usize::MAX);
    let most_rows = transposed.map_or(usize::MAX, |tile| tile.most_rows).min(least_rows.max(limit / tile_cols));
    plan::cut(rows, most_rows, transposed.map_or(0, |tile| wanted.max(tile.least / tile_cols)));
}

/// Evens out the tiles for `threads`, and says whether each is to have a band of the plan's rows, not of its columns.
///
/// Threads that write parts of the same rows of memory slow each other down, unless those parts are long.
#[inline(never)]
pub(super) fn deal(plan: &mut Plan, threads: usize, itemsize: usize, transposed: Option<Transposed>) -> bool {
    let (rows, cols) = plan.axes.split_at_mut(plan.split);
    let Some(Transposed { lanes, .. }) = transposed else {
        let are_whole = plan::tile_count(cols) == 1;
        plan::even_out(if are_whole { rows } else { cols }, if are_whole { 1 } else { CHUNK }, 1);
        return false;
    };
    let stride = |axes: &[Axis]| axes.first().and_then(|axis| axis.strides.last()).map(|stride| stride.unsigned_abs());
    let [height, width] = [&rows, &cols].map(|axes| plan::count(axes));
    let is_in_bands = if stride(rows) > stride(cols) {
        let has_long_strips = width * itemsize / threads >= 2 * parallel::LEAST_FAR_STRIP;
        plan::tile_count(rows) >= 4 * threads || height >= CHUNK * threads && !has_long_strips
    } else {
        // The plan follows the inputs. Their rows are split or else those of the result, whichever are fewer.
        height > width
    };
    plan::even_out(if is_in_bands { rows } else { cols }, if is_in_bands { lanes } else { CHUNK }, threads);
    is_in_bands
}

/// The tile that has this `turn`, where `tiles` lie in rows, `down` in all, and a walk goes down each `band` of those.
pub(super) fn down_bands(turn: usize, tiles: usize, down: usize, band: usize) -> usize {
    let across = tiles / down;
    let top = turn / (band * across) * band;
    let (within, height) = (turn - top * across, band.min(down - top));
    (top + within % height) * across + within / height
}

#[cfg(test)]
mod tests {
    use super::down_bands;
    use crate::testing::test;

    #[test]
    fn a_walk_finishes_a_band_before_it_starts_the_next() {
        let walk: Vec<_> = (0..10).map(|turn| down_bands(turn, 10, 5, 3)).collect();
        assert_eq!(walk, [0, 2, 4, 1, 3, 5, 6, 8, 7, 9]);
    }
}
