//! Folds a program's value over some axes.
//!
//! Tiles are folded pairwise, in a tree that the shape and strides alone decide, so the bits of the result do
//! not depend on the threads and rounding errors grow only with the logarithm of the count.

mod job;

use job::{Job, Pieces};
use smallvec::SmallVec;

use super::plan::{self, Axis, Plan};
use super::program::{Node, Program, Value};
use super::schedule::{LONG_ROW, Schedule};
use super::unplanned::fold_run;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernels::fold::{BAND, Channels, Ending, Fold, MOST_RESULTS, MOST_STACKED};
use crate::kernels::kernel::CHUNK;
use crate::layout::{AxisSet, Order};
use crate::parallel::BEYOND_CACHE;

/// The most values in a tile that needs no staging, unless its fold wants more rows.
const LARGEST_TILE: usize = 256 * 1024;
/// A fold of this much work repays no second thread, so to cut it would only add merges.
const UNSHARED_WORK: usize = 512 * 1024;
/// How many times the usual staging a tall tile may take, which still fits the second-level cache.
const TALL_STAGING: usize = 16;
/// The most bytes of partial results in a tile whose rows each give one.
const PARTIALS_BYTES: usize = 128 * 1024;
/// A tile of fewer values costs more than staging them with others does.
const LEAST_TILE: usize = 768;
/// Fewer values than this in adjacent rows do not repay a tile whose results all have to be merged.
const LEAST_PLANES: usize = 1536;
/// With few tiles of results, the reduced axes are split until there are about this many tasks.
const WANTED_TASKS: usize = u32::BITS as usize;
/// Each task adds a merge of its partial results, so down columns it should have this many rows, as long as that leaves
/// a few tasks.
const TASK_ROWS: usize = 128;
const FEWEST_TASKS: usize = 8;

/// Folds `value`, which broadcasts to `shape`, over `axes`, none of which is empty, and takes the `ending`.
///
/// The result is a new array of `dtype`, which has those axes as unit ones.
pub(crate) fn reduce(
    program: &mut Program,
    value: Value,
    shape: &[usize],
    axes: AxisSet,
    fold: &dyn Fold,
    ending: &Ending,
    dtype: DType,
) -> Result<NDArray> {
    let result = NDArray::unwritten(&axes.reduce_shape(shape, true), dtype, Order::C)?;
    if result.size() > 0 && !fold_run(program, value, shape, axes, fold, ending, &result) {
        reduce_into(program, value, shape, axes, (fold, ending), &result, 1)?;
    }
    Ok(result)
}

/// The same for a `shape` that is not empty, but gives the first `lists` of the partial results, each as a row.
pub(crate) fn reduce_partly(
    program: &mut Program,
    value: Value,
    shape: &[usize],
    axes: AxisSet,
    fold: &dyn Fold,
    dtype: DType,
    lists: usize,
) -> Result<NDArray> {
    let all = NDArray::unwritten(&[lists, axes.complement(shape.len()).span(shape)], dtype, Order::C)?;
    let first = all.section(0, 0..1)?.reshaped(&axes.reduce_shape(shape, true), Order::C)?;
    reduce_into(program, value, shape, axes, (fold, &Ending::NONE), &first, lists).map(|()| all)
}

/// Whether `fold` takes a run of `len` values as one tile.
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
pub(crate) fn is_one_tile(fold: &dyn Fold, len: usize) -> bool {
    len <= fold.most_cols() && (len <= super::schedule::UNSTAGED_TILE || len <= UNSHARED_WORK / cost(fold))
}

/// The work of one value. To keep a place or a spread takes about twice as long as a plain sum.
fn cost(fold: &dyn Fold) -> usize {
    fold.value_size() * if fold.again().is_some() { 1 } else { 2 }
}

/// Stores the first of some `lists` in `result`, and the others in the memory that follows it.
fn reduce_into(
    program: &mut Program,
    mut value: Value,
    shape: &[usize],
    axes: AxisSet,
    (fold, &ending): (&dyn Fold, &Ending),
    result: &NDArray,
    lists: usize,
) -> Result<()> {
    let result_size = result.itemsize();
    if let Node::Constant(bits) = program.nodes[value.node] {
        value = program.input(NDArray::from_bits(bits, value.dtype)?);
    }
    let (mut schedule, mut operands) = Schedule::new(program, value);
    assert!(axes.span(shape) > 0 && operands.iter().all(|input| input.layout().broadcasts_to(shape)));
    assert!(fold.value_size() == value.dtype.itemsize() && lists * result_size <= fold.partial_size());
    let lead = (0..operands.len()).rev().max_by_key(|&input| operands[input].size()).unwrap_or(0);
    operands.push(result);
    let (mut plan, mut along_rows) = orient(shape, axes, &operands, lead, fold, schedule.is_copy());
    let stacked =
        if along_rows || lists > 1 { None } else { take_in_channels(&mut plan, lead, operands[lead].itemsize(), fold) };
    drop(operands);
    let pieces = stacked.unwrap_or(Pieces { count: lists, apart: result.nbytes() as isize, are_lists: true });
    let values = shape.iter().product::<usize>();
    // A search for places is so slow that memory keeps up with it.
    let fetches = schedule.is_copy() && values > BEYOND_CACHE / fold.value_size() && !fold.counts_places();
    let wide = Channels { inner: fold, count: pieces.count, result_size, fetches };
    let fold = if stacked.is_some() { &wide } else { fold };
    along_rows |= stacked.is_some();

    let long_row = match schedule.is_copy() {
        // A fold along rows takes them at any stride.
        true if along_rows && plan.col_axes().len() == 1 => 2,
        true => 2 * CHUNK,
        false => LONG_ROW,
    };
    let cols = result.size().min(MOST_RESULTS);
    let task = match fold.most_rows(cols) {
        _ if along_rows => 1,
        usize::MAX => TASK_ROWS * cols,
        // Each tile of such a fold ends with much work for each column, so a task has all the rows that it can.
        rows => rows * cols,
    };
    let wanted_tasks = 1 << (values / task).clamp(FEWEST_TASKS, WANTED_TASKS).ilog2();
    let mut limit = 4096;
    for _ in 0..2 {
        cut(&mut plan, lead, limit, along_rows, fold, long_row);
        limit = schedule.arrange(&plan, long_row, false);
        if !schedule.is_staged() {
            let least = match UNSHARED_WORK / cost(fold) {
                // Tiles with results of their own need no merging, so they cost less each.
                unshared if along_rows && result.size() > 1 => unshared / 4,
                unshared if values <= unshared => unshared,
                unshared => unshared / 2,
            };
            // A quarter more leaves room for the count of tiles to be rounded up.
            limit = limit.max(LARGEST_TILE.max(task).min(least.max(values / wanted_tasks) / 4 * 5));
        } else if stacked.is_some() {
            limit = limit.max(MOST_STACKED);
        } else if !along_rows && plan.tile_len(plan.col_axes()) >= LONG_ROW {
            // Memory streams only along whole, long rows, which matters more than the size of the staging.
            // Each tile of a fold that is not plain ends with work for each column, which more rows have to repay.
            let tall = if fold.again().is_some() { 0 } else { (TALL_STAGING * limit).min(values / wanted_tasks) };
            limit = limit.max(BAND * MOST_RESULTS).max(tall.min(LARGEST_TILE / 2));
        }
    }

    let (kept, reduced) =
        if along_rows { (plan.row_axes(), plan.col_axes()) } else { (plan.col_axes(), plan.row_axes()) };
    let partials_bytes = (plan.tile_len(kept.clone()) * fold.partial_size()).next_multiple_of(64);
    let job = Job {
        plan,
        schedule,
        fold,
        ending,
        along_rows,
        kept,
        reduced,
        wanted_tasks,
        partials_bytes,
        result_size,
        pieces,
    };
    job.run(values as u64)
}

/// Plans the walk, and says whether the reduced axes are a tile's columns, so that each row gives a result.
///
/// The walk follows the memory of operand `lead`. If the value `is_copy` of that, no kernel comes before the fold.
fn orient(
    shape: &[usize],
    axes: AxisSet,
    operands: &[&NDArray],
    lead: usize,
    fold: &dyn Fold,
    is_copy: bool,
) -> (Plan, bool) {
    let mut origins: SmallVec<_> = operands.iter().map(|operand| operand.origin()).collect();
    let mut kept = plan::axes_of(shape, axes.complement(shape.len()).iter(), operands);
    let mut reduced = plan::axes_of(shape, axes.iter(), operands);
    plan::follow_memory(&mut kept, &mut origins, lead);
    if !fold.counts_places() {
        plan::follow_memory(&mut reduced, &mut origins, lead);
    }
    plan::merge(&mut kept);
    plan::merge(&mut reduced);

    let slowness = |axes: &[Axis]| axes.last().map(|axis| plan::slowness(axis.strides[lead]));
    let along_rows = match (slowness(&kept), slowness(&reduced)) {
        (None, _) => true,
        (_, None) => false,
        // Short rows are staged transposed.
        (Some(kept_axis), Some(reduced_axis)) if reduced_axis < kept_axis => {
            let outer = reduced.iter().rposition(|axis| plan::slowness(axis.strides[lead]) > kept_axis);
            let least = if are_in_place(&kept, &reduced, operands, is_copy) {
                fold.least_row_in_place()
            } else {
                fold.least_row()
            };
            plan::count(&reduced[outer.map_or(0, |axis| axis + 1)..]) >= least || plan::count(&kept) < CHUNK
        }
        _ => false,
    };
    let (mut rows, cols) = if along_rows { (kept, reduced) } else { (reduced, kept) };
    let split = rows.len();
    rows.extend(cols);
    (Plan { axes: rows, split, origins }, along_rows)
}

/// Turns a plan down the columns of many small matrices into one along rows, each of which is such a matrix.
///
/// Returns where their columns go in the result, unless it changes nothing. Operand `lead` has elements of `size` bytes.
fn take_in_channels(plan: &mut Plan, lead: usize, size: usize, fold: &dyn Fold) -> Option<Pieces> {
    let ([rows], [_, .., channels]) = plan.axes.split_at(plan.split) else { return None };
    let (result, len) = (plan.origins.len() - 1, channels.len);
    let are_runs = channels.strides[lead] == size as isize && rows.follows(channels, lead);
    // Long rows that an input repeats are a tile each, as they need no staging then.
    let are_one_row = len < LONG_ROW || (0..result).all(|input| rows.follows(channels, input));
    if !(are_runs && are_one_row && rows.len * len <= MOST_STACKED && fold.takes_stacks(rows.len, len)) {
        return None;
    }
    plan.split = plan.axes.len() - 2;
    let apart = std::mem::take(&mut plan.axes[plan.split + 1].strides[result]);
    (0..plan.split).for_each(|axis| plan.axes.swap(axis, axis + 1));
    // The result keeps the matrices apart.
    plan::merge(&mut plan.axes);
    Some(Pieces { count: len, apart, are_lists: false })
}

/// Whether the values of each result are one row, which no input has to be staged for. The last operand is the result.
fn are_in_place(kept: &[Axis], reduced: &[Axis], operands: &[&NDArray], is_copy: bool) -> bool {
    let ([.., rows], [row], [inputs @ .., _]) = (kept, reduced, operands) else { return false };
    let all = |holds: &dyn Fn(usize) -> bool| (0..inputs.len()).all(holds);
    let last_gap = (1..kept.len()).rfind(|&axis| !all(&|input| kept[axis - 1].follows(&kept[axis], input)));
    last_gap.is_none_or(|axis| plan::count(&kept[axis..]) * row.len >= LEAST_TILE)
        && all(&|input| row.strides[input] == inputs[input].itemsize() as isize)
        && (is_copy || all(&|input| rows.follows(row, input)))
}

fn cut(plan: &mut Plan, lead: usize, limit: usize, along_rows: bool, fold: &dyn Fold, long_row: usize) {
    let (rows, cols) = plan.axes.split_at_mut(plan.split);
    let least_rows = plan::count(rows).min(BAND);
    // Short rows that follow each other, as the pixels of an image do, are read where they lie. So are many of those
    // that kernels compute from, as the planes of an image are, even if each is only a part of a result.
    let are_computed = long_row == LONG_ROW;
    let are_adjacent = rows.last().zip(cols.last()).is_some_and(|(outer, inner)| {
        outer.follows(inner, lead) && (!along_rows || are_computed && outer.len * inner.len >= LEAST_PLANES)
    });
    let long_enough =
        (LEAST_TILE / rows.last().map_or(1, |axis| axis.len)).max(if are_adjacent { 0 } else { long_row });
    let col_limit = if along_rows { limit.min(fold.most_cols()) } else { (limit / least_rows).min(MOST_RESULTS) };
    plan::cut(cols, col_limit, long_enough);
    plan::even_out(cols, CHUNK, 1);
    let tile_cols = cols.iter().map(|axis| axis.tile).product();
    let row_limit = if along_rows { PARTIALS_BYTES / fold.partial_size() } else { fold.most_rows(tile_cols) };
    let is_staged = cols.iter().rev().skip(1).any(|axis| axis.tile > 1);
    let enough_rows = match (along_rows, is_staged) {
        (true, _) => LEAST_TILE / tile_cols,
        (false, true) => usize::MAX,
        (false, false) => long_row / tile_cols,
    };
    plan::cut(rows, row_limit.min(limit / tile_cols), BAND.max(enough_rows));
    plan::even_out(rows, 1, 1);
    if let Some(axis) = rows.last_mut() {
        axis.tile = axis.len.min(axis.tile.next_multiple_of(fold.rows_together(along_rows, tile_cols)));
    }
}
