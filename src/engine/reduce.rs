//! Folds a program's value over some axes.
//!
//! Tiles are folded pairwise, in a tree that the shape and strides alone decide, so the bits of the result do
//! not depend on the threads and rounding errors grow only with the logarithm of the count.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::AcqRel;

use smallvec::SmallVec;

use super::plan::{self, Axis, Plan, Side, Tile};
use super::program::{Node, Program, Value};
use super::schedule::{LONG_ROW, Schedule, Workspace};
use super::unplanned::fold_run;
use crate::array::NDArray;
use crate::buffer::Buffer;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernels::fold::{BAND, Channels, Fold, MOST_RESULTS, MOST_STACKED, Patch};
use crate::kernels::kernel::CHUNK;
use crate::kernels::strided::{self, Extent};
use crate::layout::{AxisSet, MAX_RANK, Order};
use crate::parallel;
use crate::sweep::Sweep;

/// The most values in a tile that needs no staging.
const LARGEST_TILE: usize = 256 * 1024;
/// How many times the usual staging a tall tile may take, which still fits the second-level cache.
const TALL_STAGING: usize = 16;
/// The most bytes of partial results in a tile whose rows each give one.
const PARTIALS_BYTES: usize = 128 * 1024;
/// A tile of fewer values costs more than staging them with others does.
const LEAST_TILE: usize = 768;
/// With few tiles of results, the reduced axes are split until there are about this many tasks.
const WANTED_TASKS: usize = u32::BITS as usize;
/// Each task adds a merge of its partial results, so down columns it should have this many rows, as long as that leaves
/// a few tasks.
const TASK_ROWS: usize = 128;
const FEWEST_TASKS: usize = 8;
/// Tasks merge partial results of this many bytes while they have them in cache. Fewer are left to the caller, as to
/// agree on who merges would cost the threads more.
const CLIMBING_BYTES: usize = 1024;
/// The fewest values that make a task.
const TASK_VALUES: usize = 16 * 1024;

/// Folds `value`, which broadcasts to `shape`, over `axes`, none of which is empty.
///
/// The result is a new array of `dtype`, which has those axes as unit ones.
pub(crate) fn reduce(
    program: &mut Program,
    value: Value,
    shape: &[usize],
    axes: AxisSet,
    fold: &dyn Fold,
    dtype: DType,
) -> Result<NDArray> {
    let result = NDArray::unwritten(&axes.reduce_shape(shape, true), dtype, Order::C)?;
    if result.size() > 0 && !fold_run(program, value, shape, axes, fold, &result) {
        reduce_into(program, value, shape, axes, fold, &result, 1)?;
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
    reduce_into(program, value, shape, axes, fold, &first, lists).map(|()| all)
}

/// Stores the first of some `lists` in `result`, and the others in the memory that follows it.
fn reduce_into(
    program: &mut Program,
    mut value: Value,
    shape: &[usize],
    axes: AxisSet,
    fold: &dyn Fold,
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
    let stacked = if along_rows || lists > 1 {
        None
    } else {
        take_in_channels(&mut plan, lead, [operands[lead].itemsize(), result_size], fold)
    };
    drop(operands);
    let pieces = stacked.unwrap_or(Extent { len: lists, target: result.nbytes() as isize, source: 0 });
    let wide = Channels { inner: fold, count: pieces.len, result_size };
    let fold = if stacked.is_some() { &wide } else { fold };
    along_rows |= stacked.is_some();

    let long_row = match schedule.is_copy() {
        // A fold along rows takes them at any stride.
        true if along_rows && plan.col_axes().len() == 1 => 2,
        true => 2 * CHUNK,
        false => LONG_ROW,
    };
    let values = shape.iter().product::<usize>();
    let repaid = if along_rows { WANTED_TASKS } else { values / (TASK_ROWS * result.size().min(MOST_RESULTS)) };
    let wanted_tasks = 1 << repaid.clamp(FEWEST_TASKS, WANTED_TASKS).ilog2();
    let mut limit = 4096;
    for _ in 0..2 {
        cut(&mut plan, lead, limit, along_rows, fold, long_row);
        limit = schedule.arrange(&plan, long_row, false);
        if !schedule.is_staged() {
            limit = limit.max(LARGEST_TILE.min(values / wanted_tasks));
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
    let job =
        Job { plan, schedule, fold, along_rows, kept, reduced, wanted_tasks, partials_bytes, result_size, pieces };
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
/// Returns their columns as an axis of the result, unless it changes nothing. Operand `lead` has elements of `size` bytes.
fn take_in_channels(plan: &mut Plan, lead: usize, [size, result_size]: [usize; 2], fold: &dyn Fold) -> Option<Extent> {
    let ([rows], [_, .., channels]) = plan.axes.split_at(plan.split) else { return None };
    let (result, len) = (plan.origins.len() - 1, channels.len);
    let are_runs = channels.strides[lead] == size as isize && rows.follows(channels, lead);
    if !(are_runs && rows.len * len <= MOST_STACKED && fold.takes_stacks(rows.len, len)) {
        return None;
    }
    plan.split = plan.axes.len() - 2;
    let target = std::mem::take(&mut plan.axes[plan.split + 1].strides[result]);
    (0..plan.split).for_each(|axis| plan.axes.swap(axis, axis + 1));
    // The result keeps the matrices apart.
    plan::merge(&mut plan.axes);
    Some(Extent { len, target, source: result_size as isize })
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
    // Short rows that follow each other, as the pixels of an image do, are read where they lie.
    let are_adjacent =
        !along_rows && rows.last().zip(cols.last()).is_some_and(|(outer, inner)| outer.follows(inner, lead));
    let long_enough =
        (LEAST_TILE / rows.last().map_or(1, |axis| axis.len)).max(if are_adjacent { 0 } else { long_row });
    let col_limit = if along_rows { limit.min(fold.most_cols()) } else { (limit / least_rows).min(MOST_RESULTS) };
    let tile_cols = plan::cut(cols, col_limit, long_enough);
    let row_limit = if along_rows { PARTIALS_BYTES / fold.partial_size() } else { fold.most_rows(tile_cols) };
    let is_staged = cols.iter().rev().skip(1).any(|axis| axis.tile > 1);
    let enough_rows = match (along_rows, is_staged) {
        (true, _) => LEAST_TILE / tile_cols,
        (false, true) => usize::MAX,
        (false, false) => long_row / tile_cols,
    };
    plan::cut(rows, row_limit.min(limit / tile_cols), BAND.max(enough_rows));
    if let Some(axis) = rows.last_mut() {
        axis.tile = axis.len.min(axis.tile.next_multiple_of(fold.rows_abreast()));
    }
}

struct Job<'a> {
    plan: Plan,
    schedule: Schedule,
    fold: &'a dyn Fold,
    along_rows: bool,
    kept: Range<usize>,
    reduced: Range<usize>,
    wanted_tasks: usize,
    /// The room for one tile's partial results.
    partials_bytes: usize,
    result_size: usize,
    /// The copy of the several results of one place: the channels of a matrix, or else one from each list, whose
    /// source is 0, as it depends on the tile.
    pieces: Extent,
}

// SAFETY, for every block below: tiles lie within the operands' layouts, each task writes its own results or
// its own partials, and `run` makes room for the deepest recursion and for the passes over a tile.
impl Job<'_> {
    fn run(&self, values: u64) -> Result<()> {
        let Self { plan, partials_bytes, .. } = self;
        let groups = plan::tile_count(&plan.axes[self.kept.clone()]);
        let tiles = plan::tile_count(&plan.axes[self.reduced.clone()]);
        let worthwhile = (values / (groups as u64 * TASK_VALUES as u64)).min(WANTED_TASKS as u64) as usize;
        let parts = (self.wanted_tasks / groups).min(tiles).min(worthwhile).max(1);
        let levels = tiles.div_ceil(parts).next_power_of_two().ilog2() as usize + 1;
        let pass_rows = if self.along_rows { 0 } else { plan.tile_len(plan.row_axes()) / BAND + BAND };
        let pass_bytes = pass_rows * plan.tile_len(plan.col_axes()) * self.fold.value_size();

        // To keep a place or a spread takes about twice as long as a plain sum.
        let fold_cost = self.fold.value_size() * if self.fold.again().is_some() { 1 } else { 2 };
        let threads = parallel::threads_for(values * (self.schedule.cost() + fold_cost) as u64);
        let mut workspaces = self.schedule.workspaces(plan, threads, levels * partials_bytes + pass_bytes)?;
        let of_parts = (parts > 1).then(|| Buffer::unwritten((groups * parts * partials_bytes) as u64)).transpose()?;
        let of_parts_start = of_parts.as_ref().map_or(0, |buffer| buffer.start().expose_provenance());
        let of_task = |task: usize| std::ptr::with_exposed_provenance_mut::<u8>(of_parts_start + task * partials_bytes);

        let result = plan.origins.len() - 1;
        let row_bytes = self.pieces.len * self.result_size;
        let results_are_adjacent = plan.step(result, self.kept.clone(), 0) == Some(row_bytes as isize)
            && (self.pieces.len == 1 || self.pieces.target == self.pieces.source);

        // Whoever comes second to a fork of the tree merges its two branches, and goes on towards the root.
        let reached = AtomicU32::new(0);
        let climb = |tile: &Tile, task: usize| {
            let (root, mut part) = (task - task % parts, task % parts);
            for gap in (0..parts.next_power_of_two().ilog2()).map(|level| 1 << level) {
                part &= !gap;
                let (early, late) = (root + part, root + part + gap);
                if part + gap < parts {
                    if reached.fetch_or(1 << late, AcqRel) & 1 << late == 0 {
                        return;
                    }
                    unsafe { self.fold.merge(of_task(early), of_task(late), tile.len(self.kept.clone())) };
                }
            }
            unsafe { self.store(tile, of_task(root)) };
        };
        let tasks_climb = *partials_bytes >= CLIMBING_BYTES;

        let sweep = Sweep::new(groups * parts, threads, values * self.fold.value_size() as u64);
        parallel::for_each_with(&mut workspaces, groups * parts, |workspace, claimed| {
            let task = sweep.task(claimed);
            let (group, part) = (task / parts, task % parts);
            let bound = |part: usize| parallel::part_start(part, tiles, parts);
            workspace.tile.seek(plan, self.kept.clone(), group);
            let (partials, passes) = (workspace.spare, workspace.spare.wrapping_add(levels * partials_bytes));
            unsafe {
                if tiles == 1 && results_are_adjacent {
                    let (patch, fold) = self.fetch(workspace, 0, passes);
                    let results = workspace.tile.address(plan, result);
                    if fold.partial_size() == row_bytes {
                        return patch.fold(fold, results, 0);
                    } else if fold.finish(results, partials, patch) {
                        return;
                    }
                    patch.fold(fold, partials, 0);
                } else {
                    self.fold_tiles(workspace, bound(part)..bound(part + 1), partials, passes);
                }
                if parts == 1 {
                    self.store(&workspace.tile, partials);
                } else {
                    strided::copy_bytes(of_task(task), partials, *partials_bytes);
                    if tasks_climb {
                        climb(&workspace.tile, task);
                    }
                }
            }
        });

        let tile = &mut workspaces[0].tile;
        for group in (0..groups).filter(|_| parts > 1 && !tasks_climb) {
            tile.seek(plan, self.kept.clone(), group);
            (0..parts).for_each(|part| climb(tile, group * parts + part));
        }
        Ok(())
    }

    /// Folds `tiles` into `partials`, using the room that follows it.
    unsafe fn fold_tiles(&self, workspace: &mut Workspace, tiles: Range<usize>, partials: *mut u8, passes: *mut u8) {
        unsafe {
            if tiles.len() > 1 {
                let (middle, later) = (tiles.start + tiles.len() / 2, partials.add(self.partials_bytes));
                self.fold_tiles(workspace, tiles.start..middle, partials, passes);
                self.fold_tiles(workspace, middle..tiles.end, later, passes);
                return self.fold.merge(partials, later, workspace.tile.len(self.kept.clone()));
            }
            let (patch, fold) = self.fetch(workspace, tiles.start, passes);
            patch.fold(fold, partials, workspace.tile.first_index(&self.plan, self.reduced.clone()));
        }
    }

    /// Computes the tile of this number along the reduced axes, and gives the fold that it still needs.
    ///
    /// Many rows of it may be folded into fewer at `passes`.
    #[inline(never)]
    unsafe fn fetch(&self, workspace: &mut Workspace, tile: usize, passes: *mut u8) -> (Patch, &dyn Fold) {
        let Self { ref plan, along_rows, .. } = *self;
        workspace.tile.seek(plan, self.reduced.clone(), tile);
        let (rows, cols) = (workspace.tile.len(plan.row_axes()), workspace.tile.len(plan.col_axes()));
        let values = unsafe { self.schedule.evaluate(plan, workspace, None) };
        unsafe { Patch { values, rows, cols, along_rows }.shortened(self.fold, passes) }
    }

    unsafe fn store(&self, tile: &Tile, partials: *const u8) {
        let (result, mut list) = (self.plan.origins.len() - 1, [MaybeUninit::uninit(); MAX_RANK]);
        let (target, len) = (tile.address(&self.plan, result), tile.len(self.kept.clone()));
        let (size, mut pieces) = (self.result_size, self.pieces);
        if len * pieces.len == 1 {
            return unsafe { strided::copy_bytes(target, partials, size) };
        }
        let step = if pieces.source == 0 { size } else { pieces.len * size };
        if pieces.source == 0 {
            pieces.source = (len * size) as isize;
        }
        // The extents end with the list, which has room for one more.
        let sides = [Side::Operand(result), Side::Block(step)];
        let first = MAX_RANK - 1 - tile.extents(&self.plan, self.kept.clone(), sides, &mut list).len();
        list[first].write(pieces);
        unsafe {
            strided::copy(size, target, partials, list[first + usize::from(pieces.len == 1)..].assume_init_mut())
        };
    }
}
