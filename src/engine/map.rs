//! Stores a program's value for every element of an array.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::plan::{self, Access, Plan, Side};
use super::program::{Node, Program, Value};
use super::schedule::{LONG_ROW, Schedule, Workspace};
use super::shuffled::map_shuffled;
use super::small::map_small;
use super::stacked::{self, map_stack};
use super::tiling::{bring_in_transposed_axes, cut, deal, down_bands, lead_of_transposed};
use super::unplanned::map_step;
use crate::array::NDArray;
use crate::error::Result;
use crate::kernels::kernel::{CHUNK, Rows, SHORT_ROWS};
use crate::kernels::strided;
use crate::layout::{MAX_RANK, Order};
use crate::parallel::{self, Theft, part_start};
use crate::sweep::Sweep;

/// The work in a task, in the units of [`parallel::threads_for`].
const TASK_WORK: usize = 128 * 1024;
/// A thread on a slower core holds up the others for one tile, so each should get this many if they are worth it.
const TILES_PER_THREAD: usize = 16;
/// The bytes in a tile of a plain copy.
const COPIED_TILE: usize = 64 * 1024;

/// Writes `value` to `output`, which has its width, and to whose shape every input broadcasts.
///
/// The result is as if the inputs had been copied first. Nothing is written unless it succeeds.
pub(crate) fn map(program: &mut Program, value: Value, output: &NDArray) -> Result<()> {
    if output.size() > 0 && map_step(program, value, output) { Ok(()) } else { map_in_tiles(program, value, output) }
}

/// The same for operands that are known not to be plain runs.
pub(super) fn map_in_tiles(program: &mut Program, mut value: Value, output: &NDArray) -> Result<()> {
    assert!(output.is_writable() && value.dtype.itemsize() == output.itemsize());
    if output.size() == 0 || map_small(program, value, output) {
        return Ok(());
    }
    match &program.nodes[value.node] {
        Node::Input(input) if is_same_walk(input, output) => return Ok(()),
        &Node::Constant(bits) => value = program.input(NDArray::from_bits(bits, value.dtype)?),
        _ => {}
    }
    for input in program.inputs_mut().filter(|input| input.may_overlap(output) && !is_same_walk(input, output)) {
        *input = detached(input)?;
    }

    let (mut schedule, mut operands) = Schedule::new(program, value);
    assert!(operands.iter().all(|input| input.layout().broadcasts_to(output.shape())));
    operands.push(output);
    let (target, itemsize) = (operands.len() - 1, output.itemsize());
    let mut origins: SmallVec<_> = operands.iter().map(|operand| operand.origin()).collect();
    let mut axes = plan::axes_of(output.shape(), 0..output.ndim(), &operands);
    plan::follow_memory(&mut axes, &mut origins, target);
    plan::merge(&mut axes);
    if let Some(lead) = lead_of_transposed(&axes, &operands) {
        plan::follow_memory(&mut axes, &mut origins, lead);
    }
    let transposed = bring_in_transposed_axes(&mut axes, &operands, schedule.is_copy());
    let has_short_rows = match &axes[..] {
        [earlier @ .., outer, inner] if transposed.is_none() && SHORT_ROWS.contains(&inner.len) => {
            (earlier.is_empty() || outer.len * inner.len >= stacked::LEAST_TILE)
                && schedule.takes_short_rows(&axes, target, itemsize)
        }
        _ => false,
    };
    let mut plan = Plan { axes, split: 0, origins };
    // SAFETY: the output overlaps neither itself nor, now, an input, but for one that it replaces element by element.
    if let Some((kernel, inputs)) = schedule.as_arithmetic()
        && unsafe { map_shuffled(kernel, inputs, &plan) || map_stack(kernel, inputs, &plan) }
    {
        return Ok(());
    }

    // The staging that a tile needs decides its size, so a first cut finds that out.
    let long_row = if has_short_rows {
        SHORT_ROWS.start
    } else if transposed.is_some() {
        CHUNK
    } else {
        LONG_ROW
    };
    // An arithmetic kernel takes two rows at a time where they meet the same row.
    let meet_one_row = matches!(&plan.axes[..], [.., outer, _] if outer.strides.contains(&0));
    let least_rows = if meet_one_row && schedule.as_arithmetic().is_some() { 2 } else { 1 };
    let (mut limit, mut access, mut sharers, mut is_in_bands) = (16 * LONG_ROW, Access::Staged, 1, false);
    for is_final in [output.size() <= limit, true] {
        cut(&mut plan, limit, long_row, least_rows, transposed);
        is_in_bands = sharers > 1 && deal(&mut plan, sharers, itemsize, transposed);
        access = plan.access(target, itemsize, long_row);
        let staged_limit = schedule.arrange(&plan, long_row, access != Access::Staged);
        if is_final {
            break;
        }
        limit = if schedule.is_copy() { COPIED_TILE / itemsize } else { staged_limit };
        limit *= transposed.map_or(1, |tile| tile.growth);
        sharers = parallel::threads_for_plan(output.size() as u64 * schedule.cost() as u64);
        if sharers > 1 {
            let share = output.size() / sharers;
            let fair = if transposed.is_some() { share / 2 } else { fair_tile(share, schedule.cost()) };
            limit = limit.min(fair).max(LONG_ROW);
        }
    }

    let cost = schedule.cost().max(2 * itemsize) + if access == Access::Staged { 2 * itemsize } else { 0 };
    let is_copy = schedule.is_copy();
    let (all, tiles) = (0..plan.axes.len(), plan::tile_count(&plan.axes));
    // Short runs of a transposed operand go on in the tile below, so that comes next, while their pages are at hand.
    let has_short_runs = transposed.is_some_and(|tile| tile.has_short_runs(itemsize)) && !is_copy;
    let down = plan::tile_count(&plan.axes[plan.row_axes()]);
    // A thread's share is a stretch of the walk, which goes down a band of tiles before it goes across.
    let band = match (is_in_bands, has_short_runs) {
        (true, true) => down.div_ceil(sharers),
        (false, _) if has_short_runs || transposed.is_some() && sharers > 1 => down,
        _ => 1,
    };
    let tiles_per_task = (TASK_WORK / cost / plan.tile_len(all.clone())).max(1);
    let threads = parallel::threads_for_plan(output.size() as u64 * cost as u64);
    let mut workspaces = schedule.workspaces(&plan, threads, 0)?;
    let tasks = tiles.div_ceil(tiles_per_task).next_multiple_of(threads).min(tiles);
    let sweep = Sweep::new(tasks, threads, output.nbytes());
    let theft = if transposed.is_some() { Theft::Costly } else { Theft::Wasteful };
    parallel::for_each_minding(theft, &mut workspaces, tasks, |workspace: &mut Workspace, claimed| {
        let task = sweep.task(claimed);
        for turn in part_start(task, tiles, tasks)..part_start(task + 1, tiles, tasks) {
            workspace.tile.seek(&plan, all.clone(), if band > 1 { down_bands(turn, tiles, down, band) } else { turn });
            let address = workspace.tile.address(&plan, target);
            // SAFETY: as above, and tiles lie within the operands' layouts.
            unsafe {
                let (source, side) = match access {
                    _ if is_copy => (workspace.tile.address(&plan, 0), Side::Operand(0)),
                    Access::Staged => (schedule.evaluate(&plan, workspace, None).start, Side::Block(itemsize)),
                    Access::Direct(stride) | Access::Repeated(stride) => {
                        let output = Rows::new(address, stride);
                        if transposed.is_none() || !schedule.evaluate_crossed(&plan, &workspace.tile, output) {
                            schedule.evaluate(&plan, workspace, Some(output));
                        }
                        continue;
                    }
                };
                let mut list = [MaybeUninit::uninit(); MAX_RANK];
                let extents = workspace.tile.extents(&plan, all.clone(), [Side::Operand(target), side], &mut list);
                strided::copy(itemsize, address, source, extents);
            }
        }
    });
    Ok(())
}

/// The most elements in a tile, where each thread has a `share` of them, at this `cost` each.
pub(super) fn fair_tile(share: usize, cost: usize) -> usize {
    (share / TILES_PER_THREAD).max(2 * TASK_WORK / cost).min(share / 2)
}

/// Whether each element of `output` lies just where the element of `input` does that it is computed from.
pub(super) fn is_same_walk(input: &NDArray, output: &NDArray) -> bool {
    let stride = |array: &NDArray, axis| array.layout().broadcast_stride(axis, output.ndim());
    input.origin() == output.origin()
        && input.itemsize() == output.itemsize()
        && (0..output.ndim()).all(|axis| stride(input, axis) == stride(output, axis))
}

/// A copy of `array` that repeats no element which a stride of 0 repeats.
fn detached(array: &NDArray) -> Result<NDArray> {
    let distinct = array.with_layout(array.layout().without_repeats()?);
    let copy = NDArray::unwritten(distinct.shape(), array.dtype(), Order::C)?;
    let mut program = Program::default();
    let value = program.input(distinct);
    map(&mut program, value, &copy)?;
    Ok(copy)
}
