//! Runs a reduction that has been planned: shares its tiles between threads, and merges their partial results.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::AcqRel;

use super::{WANTED_TASKS, cost};
use crate::buffer::Buffer;
use crate::engine::plan::{self, Plan, Side, Tile};
use crate::engine::schedule::{Schedule, Workspace};
use crate::error::Result;
use crate::kernels::fold::{Ending, Fold, Patch};
use crate::kernels::strided::{self, Extent};
use crate::layout::MAX_RANK;
use crate::parallel;
use crate::sweep::Sweep;

/// Tasks merge partial results of this many bytes while they have them in cache. Fewer are left to the caller, as to
/// agree on who merges would cost the threads more.
const CLIMBING_BYTES: usize = 1024;
/// The fewest values that make a task.
const TASK_VALUES: usize = 16 * 1024;

/// The results of one place along the kept axes: one for each channel of a matrix, or for each list of partial results.
#[derive(Clone, Copy)]
pub(super) struct Pieces {
    pub(super) count: usize,
    /// The bytes between them in the result.
    pub(super) apart: isize,
    pub(super) are_lists: bool,
}

pub(super) struct Job<'a> {
    pub(super) plan: Plan,
    pub(super) schedule: Schedule,
    pub(super) fold: &'a dyn Fold,
    pub(super) ending: Ending,
    pub(super) along_rows: bool,
    pub(super) kept: Range<usize>,
    pub(super) reduced: Range<usize>,
    pub(super) wanted_tasks: usize,
    /// The room for one tile's partial results.
    pub(super) partials_bytes: usize,
    pub(super) result_size: usize,
    pub(super) pieces: Pieces,
}

// SAFETY, for every block below: tiles lie within the operands' layouts, each task writes its own results or
// its own partials, and `run` makes room for the deepest recursion and for the passes over a tile.
impl Job<'_> {
    pub(super) fn run(&self, values: u64) -> Result<()> {
        let Self { plan, partials_bytes, .. } = self;
        let result = plan.origins.len() - 1;
        let Pieces { count, apart, are_lists } = self.pieces;
        let row_bytes = count * self.result_size;
        let are_final = count == 1 || !are_lists;
        let results_are_adjacent = plan.step(result, self.kept.clone(), 0) == Some(row_bytes as isize)
            && (count == 1 || apart == self.result_size as isize);

        let groups = plan::tile_count(&plan.axes[self.kept.clone()]);
        let tiles = plan::tile_count(&plan.axes[self.reduced.clone()]);
        let worthwhile = (values / (groups as u64 * TASK_VALUES as u64)).min(WANTED_TASKS as u64) as usize;
        let parts = (self.wanted_tasks / groups).min(tiles).min(worthwhile).max(1);
        // The results of a lone tile wait in a second level to be scattered.
        let least_leaves = if results_are_adjacent { 1 } else { 2 };
        let levels = tiles.div_ceil(parts).max(least_leaves).next_power_of_two().ilog2() as usize + 1;
        let (rows, tile_row_bytes) =
            (plan.tile_len(plan.row_axes()), plan.tile_len(plan.col_axes()) * self.fold.value_size());
        let pass_bytes = if self.along_rows { 0 } else { Patch::room_for_passes(rows, tile_row_bytes) };

        let threads = parallel::threads_for(values * (self.schedule.cost() + cost(self.fold)) as u64);
        let mut workspaces = self.schedule.workspaces(plan, threads, levels * partials_bytes + pass_bytes)?;
        let of_parts = (parts > 1).then(|| Buffer::unwritten((groups * parts * partials_bytes) as u64)).transpose()?;
        let of_parts_start = of_parts.as_ref().map_or(0, |buffer| buffer.start().expose_provenance());
        let of_task = |task: usize| std::ptr::with_exposed_provenance_mut::<u8>(of_parts_start + task * partials_bytes);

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
            unsafe { self.end_and_store(tile, of_task(root)) };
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
                if tiles == 1 && are_final {
                    let (patch, fold) = self.fetch(workspace, 0, passes);
                    let (tile, waiting) = (&workspace.tile, partials.add(*partials_bytes));
                    let results = if results_are_adjacent { tile.address(plan, result) } else { waiting };
                    if fold.finish(results, partials, patch, &self.ending) {
                        if !results_are_adjacent {
                            self.store(tile, waiting);
                        }
                        return;
                    } else if results_are_adjacent && fold.partial_size() == row_bytes && self.ending.is_none() {
                        return patch.fold(fold, results, 0);
                    }
                    patch.fold(fold, partials, 0);
                } else {
                    self.fold_tiles(workspace, bound(part)..bound(part + 1), partials, passes);
                }
                if parts == 1 {
                    self.end_and_store(&workspace.tile, partials);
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

    unsafe fn end_and_store(&self, tile: &Tile, partials: *mut u8) {
        unsafe {
            self.ending.apply(partials, tile.len(self.kept.clone()) * self.pieces.count);
            self.store(tile, partials);
        }
    }

    unsafe fn store(&self, tile: &Tile, partials: *const u8) {
        let (result, mut list) = (self.plan.origins.len() - 1, [MaybeUninit::uninit(); MAX_RANK]);
        let (target, len) = (tile.address(&self.plan, result), tile.len(self.kept.clone()));
        let (size, Pieces { count, apart, are_lists }) = (self.result_size, self.pieces);
        if len * count == 1 {
            return unsafe { strided::copy_bytes(target, partials, size) };
        }
        let (step, gap) = if are_lists { (size, len * size) } else { (count * size, size) };
        // The extents end with the list, which has room for one more.
        let sides = [Side::Operand(result), Side::Block(step)];
        let first = MAX_RANK - 1 - tile.extents(&self.plan, self.kept.clone(), sides, &mut list).len();
        list[first].write(Extent { len: count, target: apart, source: gap as isize });
        unsafe { strided::copy(size, target, partials, list[first + usize::from(count == 1)..].assume_init_mut()) };
    }
}
