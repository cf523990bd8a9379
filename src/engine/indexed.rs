//! Walks the elements that positions pick from an array, in C order wherever the order shows.

use std::ops::Range;

use super::plan;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::kernels::indexed::{self, Cursor, Rectangle, SHORT_RUN, Step, Transfer};
use crate::layout::MAX_RANK;
use crate::parallel;

/// The work of finding one place, in the units of [`parallel::threads_for`].
const LOOKUP_WORK: u64 = 24;
/// The fewest bytes of a row that one thread should write.
const LEAST_RUN: usize = 1024;
/// The same where threads could each take whole rows instead, and keep off each other's cache lines.
const LEAST_SCATTERED_RUN: usize = 16 * 1024;
/// With fewer positions, the short rows that two threads write lie so close that they take each other's cache lines.
const MANY_POSITIONS: usize = 4096;
const TASKS_PER_THREAD: usize = 8;
/// The most elements in a row that cost less than starting it does, to read and to write.
const SHORT_ROW: usize = 4;
const SHORT_WRITTEN_ROW: usize = 5;
/// Fewer rows than this cost less than starting a rectangle does, if they are short runs.
const FEW_ROWS: usize = 24;
const BLOCK_ROWS: usize = 256;
const SAMPLES: usize = 64;

/// Elements of an array: from each of `starts`, so many `positions` on, along an axis of `extent` and `stride`.
pub(crate) struct Indexed<'a> {
    pub(crate) starts: &'a NDArray,
    pub(crate) positions: &'a NDArray,
    pub(crate) extent: usize,
    pub(crate) stride: isize,
}

impl Indexed<'_> {
    /// Where most of the positions lie, going by a sample.
    fn busy_positions(&self) -> Range<usize> {
        if !self.positions.is_c_contiguous() {
            return 0..self.extent;
        }
        let (positions, mut busy) = (self.positions.elements::<u32>(), self.extent..0);
        for sample in 0..SAMPLES {
            let position = positions[parallel::part_start(sample, positions.len(), SAMPLES)] as usize;
            busy = busy.start.min(position)..busy.end.max(position + 1);
        }
        busy
    }
}

struct Walk {
    first: Cursor,
    steps: [Step; MAX_RANK],
}

// SAFETY: each task writes its own elements, and reads none that another writes.
unsafe impl Sync for Walk {}

/// Moves each of `values` from or to its element of `indexed`, whose arrays broadcast to their shape.
///
/// # Safety
/// Every position is at least 0 and leads to an element of the buffer, below `extent`. The side that is written
/// overlaps neither itself nor anything else here.
pub(crate) unsafe fn transfer(how: Transfer, indexed: &Indexed<'_>, values: &NDArray) {
    if values.size() == 0 {
        return;
    }
    let operands = [indexed.starts, indexed.positions, values];
    assert!(operands.iter().all(|operand| operand.layout().broadcasts_to(values.shape())));
    assert!(indexed.starts.dtype() == values.dtype() && indexed.positions.dtype() == DType::Int32);
    let mut axes = plan::axes_of(values.shape(), 0..values.ndim(), &operands);
    plan::merge(&mut axes);
    let (mut kernel, mut itemsize) = (indexed::kernel(how, values.dtype()), values.itemsize());
    let stride = indexed.stride.wrapping_mul(itemsize as isize);
    // A run that has one position, as a pixel has, may load as one wider element.
    if let (Transfer::Load, Some(run)) = (how, axes.last())
        && run.strides[..] == [itemsize as isize, 0, itemsize as isize]
        && let Some(wider) = indexed::loader(run.len * itemsize)
    {
        (kernel, itemsize) = (wider, run.len * itemsize);
        axes.pop();
    }
    let rank = axes.len().max(2);
    let mut walk =
        Walk { first: Cursor(operands.map(NDArray::origin)), steps: [Step { len: 1, ..Step::default() }; _] };
    for (step, axis) in walk.steps[rank - axes.len()..].iter_mut().zip(&axes) {
        *step = Step { len: axis.len, strides: std::array::from_fn(|side| axis.strides[side]) };
    }

    let cols = walk.steps[rank - 1];
    let moves_rows = cols.strides[1] == 0;
    let lookups = plan::count(&axes) / if moves_rows { cols.len } else { 1 };
    let threads = parallel::threads_for(2 * values.nbytes() + lookups as u64 * LOOKUP_WORK);
    // Writes to one element have to stay on one thread, so they are cut only along an axis that moves in the array.
    let can_share_rows = how != Transfer::Load && moves_rows && indexed.extent >= TASKS_PER_THREAD * threads;
    let parts_along = |axis: usize| match walk.steps[axis] {
        Step { strides: [0, ..], .. } if how != Transfer::Load => 1,
        Step { len, .. } if axis < rank - 1 => len,
        Step { len, .. } if can_share_rows => (len / (LEAST_SCATTERED_RUN / itemsize) / threads * threads).max(1),
        Step { len, .. } => (len / (LEAST_RUN / itemsize)).max(1),
    };
    let wanted = if threads > 1 { threads * TASKS_PER_THREAD } else { 1 };
    let (axis, parts) =
        (0..rank).rev().map(|axis| (axis, parts_along(axis).min(wanted))).max_by_key(|cut| cut.1).unwrap_or((0, 1));
    // Failing that, each thread looks at every row, and moves those whose position is in its share.
    let is_wide = cols.len * itemsize >= if indexed.extent >= MANY_POSITIONS { 64 } else { LEAST_RUN / 2 };
    let shares = if parts == 1 && moves_rows && is_wide { threads } else { 1 };
    let busy = if shares > 1 { indexed.busy_positions() } else { 0..0 };

    let (walk, extent) = (&walk, indexed.extent);
    parallel::for_each(parts * shares, threads, |task| {
        let part_start = |part: usize| parallel::part_start(part, walk.steps[axis].len, parts);
        let share_start = |share: usize| match share {
            0 => 0,
            _ if share == shares => extent as u32,
            _ => (busy.start + parallel::part_start(share, busy.len(), shares)) as u32,
        };
        let (part, share) = (task % parts, task / parts);
        let span = part_start(part)..part_start(part + 1);
        let owned = (shares > 1).then(|| share_start(share)..share_start(share + 1));
        let mut steps = walk.steps;
        steps[axis].len = span.len();
        let first = walk.first.moved(steps[axis], span.start);
        let (rows, cols) = (steps[rank - 2], steps[rank - 1]);
        // SAFETY: the caller's, and tasks write different elements.
        let run = |first, rows, cols| unsafe { kernel(&Rectangle { first, rows, cols, stride, owned: owned.clone() }) };
        let by_columns = |first, rows| in_blocks(first, rows, &|first, block| run(first, cols, block));
        if how != Transfer::Load {
            // Columns that never meet in the array may go one after another.
            let are_few = cols.len <= SHORT_WRITTEN_ROW && cols.strides[0] != 0 && rows.len >= FEW_ROWS && shares == 1;
            let write = |first| if are_few { by_columns(first, rows) } else { run(first, rows, cols) };
            return visit(first, &steps[..rank - 2], &write);
        }
        // Reads have no order, so a short loop changes places with the one around it.
        let load = |first: Cursor, rows: Step| {
            // SAFETY: as above.
            let done = unsafe { indexed::load_by_shuffle(first, rows, cols, stride, itemsize) };
            let (first, rows) = (first.moved(rows, done), Step { len: rows.len - done, ..rows });
            if cols.len > SHORT_ROW
                || cols.len == indexed::ABREAST && rows.strides[1] == 0
                || cols.is_short_run(itemsize)
            {
                return run(first, rows, cols);
            }
            by_columns(first, rows);
        };
        match &steps[..rank - 2] {
            [outer @ .., batch] if rows.len < FEW_ROWS.min(batch.len) && cols.len * itemsize < SHORT_RUN => {
                let across = |first, block| visit(first, &[rows], &|first| load(first, block));
                visit(first, outer, &|first| in_blocks(first, *batch, &across));
            }
            outer => visit(first, outer, &|first| load(first, rows)),
        }
    });
}

fn visit(first: Cursor, steps: &[Step], rectangle: &dyn Fn(Cursor)) {
    match steps.split_first() {
        Some((&outer, inner)) => (0..outer.len).for_each(|index| visit(first.moved(outer, index), inner, rectangle)),
        None => rectangle(first),
    }
}

/// Cuts a walk along `axis` into blocks that stay in cache.
fn in_blocks(first: Cursor, axis: Step, block: &dyn Fn(Cursor, Step)) {
    for start in (0..axis.len).step_by(BLOCK_ROWS) {
        block(first.moved(axis, start), Step { len: BLOCK_ROWS.min(axis.len - start), ..axis });
    }
}
