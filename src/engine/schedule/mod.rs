//! Computes a program one tile at a time, through staging blocks that stay in cache.

mod chains;
mod steps;

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use self::steps::Steps;
use super::crossed::run_crossed;
use super::plan::{Access, Axis, Plan, Side, Tile};
use super::program::{Node, Program, Value};
use crate::array::NDArray;
use crate::buffer::Buffer;
use crate::error::Result;
use crate::kernels::kernel::{CHAIN_GRAIN, CHUNK, Kernel, MAX_ARITY, Rows, SHORT_ROWS};
use crate::kernels::strided::{self, Extent};
use crate::layout::MAX_RANK;
use crate::parallel::SCRATCH_GAP;

/// The bytes that the staging blocks of a tile should take together.
const STAGING_BYTES: usize = 32 * 1024;
/// The same where kernels take turns: each piece of a block is then used at once, so it need not stay in cache.
const RELAYED_BYTES: usize = 128 * 1024;
/// The elements in a tile that needs no staging.
pub(super) const UNSTAGED_TILE: usize = 32 * 1024;
/// A short operand is read as this many elements or more, which are few enough to stay in the first-level cache.
const LEAST_PERIOD: usize = 1024;
/// Rows of a multiple of this many bytes compete for a few sets of the cache, so a transpose leaves a line between them.
const PADDED_ROW: usize = 1024;
const ROW_PADDING: usize = 64;
/// Rows of this many elements are worth a kernel call each.
pub(super) const LONG_ROW: usize = SHORT_ROWS.end;

#[derive(Clone, Copy)]
enum Action {
    /// Reads the operand of this number.
    Fetch(usize, Access),
    Constant(u64),
    /// Runs on these earlier slots.
    Run(Kernel, [usize; MAX_ARITY], usize),
}

impl Action {
    /// Where its values for `tile` are, unless they have to be staged or computed.
    #[inline(always)]
    fn in_place(&self, plan: &Plan, tile: &Tile) -> Option<Rows> {
        match *self {
            Self::Constant(ref bits) => Some(Rows::repeated(std::ptr::from_ref(bits).cast(), 0)),
            Self::Fetch(operand, Access::Direct(stride)) => Some(Rows::new(tile.address(plan, operand), stride)),
            Self::Fetch(operand, Access::Repeated(stride)) => Some(Rows::repeated(tile.address(plan, operand), stride)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Slot {
    action: Action,
    itemsize: usize,
    last_use: usize,
    /// Where its staging block starts, in bytes for each element of a tile.
    block: usize,
    /// Whether its values repeat within a tile, after [`Schedule::period`] of them.
    is_periodic: bool,
    /// Whether it is staged from columns of adjacent elements, for a kernel.
    is_turned: bool,
    /// In a chain, which of its operands is the value so far.
    chained_from: u8,
    /// Whether it hands its values to the next step in registers, as the steps of a chain do.
    feeds: bool,
}

/// The nodes that a value depends on, with the value last.
pub(super) struct Schedule {
    slots: SmallVec<[Slot; 4]>,
    /// The staging bytes for each element of a tile.
    staging: usize,
    /// The values after which the periodic slots repeat, or 0 if there are none.
    period: usize,
}

impl Schedule {
    /// Also gives the arrays that are read: they are the first operands of the plan.
    pub(super) fn new(program: &Program, result: Value) -> (Self, SmallVec<[&NDArray; 4]>) {
        let nodes = &program.nodes[..=result.node];
        let mut itemsizes: SmallVec<[usize; 8]> = SmallVec::from_elem(0, nodes.len());
        itemsizes[result.node] = result.dtype.itemsize();
        for (index, node) in nodes.iter().enumerate().rev() {
            if let (Node::Step(_, operands), 1..) = (node, itemsizes[index]) {
                operands.iter().for_each(|operand| itemsizes[operand.node] = operand.dtype.itemsize());
            }
        }
        let mut slot_of: SmallVec<[usize; 8]> = SmallVec::from_elem(0, nodes.len());
        let (mut slots, mut inputs) = (SmallVec::<[Slot; 4]>::new(), SmallVec::new());
        for (index, node) in nodes.iter().enumerate().filter(|(index, _)| itemsizes[*index] > 0) {
            slot_of[index] = slots.len();
            let action = match node {
                Node::Input(array) => {
                    inputs.push(array);
                    Action::Fetch(inputs.len() - 1, Access::Staged)
                }
                Node::Constant(bits) => Action::Constant(*bits),
                Node::Step(kernel, operands) => {
                    let mut used = [0; MAX_ARITY];
                    for (used, operand) in used.iter_mut().zip(operands) {
                        *used = slot_of[operand.node];
                        slots[*used].last_use = slot_of[index];
                    }
                    Action::Run(*kernel, used, operands.len())
                }
            };
            slots.push(Slot {
                action,
                itemsize: itemsizes[index],
                last_use: usize::MAX,
                block: 0,
                is_periodic: false,
                is_turned: false,
                chained_from: 0,
                feeds: false,
            });
        }
        (Self { slots, staging: 0, period: 0 }, inputs)
    }

    /// Whether the result is an input as it stands.
    pub(super) fn is_copy(&self) -> bool {
        self.slots.len() == 1
    }

    /// Its kernel and the operands of that, if it is one step from two inputs that has loops for short rows.
    pub(super) fn as_arithmetic(&self) -> Option<(Kernel, [usize; 2])> {
        let [a, b, step] = &self.slots[..] else { return None };
        let (Action::Fetch(..), Action::Fetch(..), Action::Run(kernel, [a, b, _], 2)) =
            (a.action, b.action, step.action)
        else {
            return None;
        };
        kernel.takes_short_rows().then_some((kernel, [a, b]))
    }

    /// Whether a tile goes through staging blocks, as last arranged.
    pub(super) fn is_staged(&self) -> bool {
        self.staging > 0
    }

    /// The work of one element, in the units of [`crate::parallel::threads_for`].
    pub(super) fn cost(&self) -> usize {
        let cost = |slot: &Slot| match slot.action {
            Action::Run(kernel, ..) => kernel.cost() - if slot.feeds { 2 * slot.itemsize } else { 0 },
            Action::Fetch(_, Access::Staged) if !slot.is_periodic => 2 * slot.itemsize,
            _ => 0,
        };
        self.slots.iter().map(cost).sum()
    }

    /// Whether the short rows along the last of `axes` would need staging, and every kernel can do without it.
    ///
    /// The output is operand `target`, of `itemsize`.
    pub(super) fn takes_short_rows(&self, axes: &[Axis], target: usize, itemsize: usize) -> bool {
        #[derive(Clone, Copy, PartialEq)]
        enum Form {
            Constant,
            /// One value for each row.
            Column,
            /// One row for all, which is staged only once.
            Row,
            Run,
            Spaced,
            Other,
        }
        use Form::*;
        let [.., outer, inner] = axes else { return false };
        let form_of = |operand: usize, itemsize: usize| match [outer.strides[operand], inner.strides[operand]] {
            [0, 0] => Constant,
            [_, 0] => Column,
            [_, step] if step != itemsize as isize => Other,
            _ if axes.iter().rev().skip(1).all(|axis| axis.strides[operand] == 0) => Row,
            _ if outer.follows(inner, operand) => Run,
            _ => Spaced,
        };
        let form = |slot: usize| match self.slots[slot] {
            Slot { action: Action::Fetch(operand, _), itemsize, .. } => form_of(operand, itemsize),
            Slot { action: Action::Constant(_), .. } => Constant,
            _ => Run,
        };
        let mut gains = false;
        for (index, slot) in self.slots.iter().enumerate() {
            let Action::Run(kernel, [a, b, c], arity) = slot.action else { continue };
            let output = if index + 1 == self.slots.len() { form_of(target, itemsize) } else { Run };
            let forms = &[output, form(a), form(b), form(c)][..=arity];
            if forms.iter().all(|form| matches!(form, Constant | Run)) {
                continue;
            }
            let is_repeated = |form: &Form| matches!(form, Constant | Column);
            if !kernel.takes_short_rows() || forms.contains(&Other) || forms[1..].iter().all(is_repeated) {
                return false;
            }
            gains |= forms.contains(&Column) || forms.contains(&Spaced);
        }
        gains
    }

    /// Decides how each input is read under `plan`, and lays out the staging blocks.
    ///
    /// Returns the most elements that a tile should have. A result that is `stored` needs no block.
    pub(super) fn arrange(&mut self, plan: &Plan, long_row: usize, stored: bool) -> usize {
        let mut free: SmallVec<[(usize, usize); 4]> = SmallVec::new();
        let last = self.slots.len() - 1;
        let repeating = plan.repeating_axis();
        self.staging = 0;
        for index in 0..=last {
            let Slot { itemsize, action, .. } = self.slots[index];
            let reusable = match action {
                Action::Fetch(operand, _) => {
                    let access = match plan.access(operand, itemsize, long_row) {
                        Access::Repeated(_) if index == last => Access::Staged,
                        access => access,
                    };
                    self.slots[index].action = Action::Fetch(operand, access);
                    self.slots[index].is_periodic = access == Access::Staged
                        && index < last
                        && repeating.is_some_and(|(axis, _)| axis.strides[operand] == 0);
                    self.slots[index].is_turned = access == Access::Staged
                        && index < last
                        && plan.step(operand, plan.row_axes(), 0) == Some(itemsize as isize);
                    if access != Access::Staged {
                        continue;
                    }
                    None
                }
                Action::Constant(_) => continue,
                Action::Run(..) if stored && index == last => continue,
                Action::Run(_, operands, arity) => {
                    // A step may overwrite an operand, but no fetched block, as the next tile may want the same values.
                    for (position, &operand) in operands[..arity].iter().enumerate() {
                        let used = &self.slots[operand];
                        let is_done = used.last_use == index && !operands[..position].contains(&operand);
                        if is_done && matches!(used.action, Action::Run(..)) {
                            free.push((used.block, used.itemsize));
                        }
                    }
                    free.iter().rposition(|&(_, size)| size == itemsize)
                }
            };
            self.slots[index].block = reusable.map_or(self.staging, |place| free.swap_remove(place).0);
            self.staging += if reusable.is_none() { itemsize } else { 0 };
        }
        let periodic: usize = self.slots.iter().filter(|slot| slot.is_periodic).map(|slot| slot.itemsize).sum();
        let grain = if chains::link(&mut self.slots) { CHAIN_GRAIN } else { CHUNK };
        let repeating = repeating.filter(|_| periodic > 0);
        self.period = repeating.map_or(0, |(_, len)| (grain * len) >> len.trailing_zeros().min(grain.ilog2()));
        self.period *= LEAST_PERIOD.div_ceil(self.period.max(1));
        let is_short = stored && self.period <= 4 * LEAST_PERIOD;
        let is_gathered = |slot: &Slot| matches!(slot.action, Action::Fetch(_, Access::Staged));
        let is_relayed = stored && plan.axes.len() == 1 && !self.slots.iter().any(is_gathered);
        if is_relayed { RELAYED_BYTES } else { STAGING_BYTES }
            .checked_div(self.staging - if is_short { periodic } else { 0 })
            .map_or(UNSTAGED_TILE, |len| len.max(4 * CHUNK))
    }

    /// What each of `threads` needs to run this schedule under `plan`, with `spare` more bytes for its own use.
    pub(super) fn workspaces(&self, plan: &Plan, threads: usize, spare: usize) -> Result<SmallVec<[Workspace; 2]>> {
        let mut workspaces = SmallVec::new();
        for _ in 0..threads {
            workspaces.push(self.workspace(plan, spare, if threads > 1 { SCRATCH_GAP } else { 0 })?);
        }
        Ok(workspaces)
    }

    fn workspace(&self, plan: &Plan, spare: usize, gap: usize) -> Result<Workspace> {
        let (rows, cols) = (plan.tile_len(plan.row_axes()), plan.tile_len(plan.col_axes()));
        // The last tile across may be narrower, and padded where the others are not.
        let may_pad = cols >= PADDED_ROW / size_of::<u64>() && self.slots.iter().any(|slot| slot.is_turned);
        let tile_len = (rows * (cols + usize::from(may_pad) * ROW_PADDING)).next_multiple_of(CHUNK);
        let spare = spare.next_multiple_of(64);
        let bytes = spare as u64 + self.staging as u64 * tile_len as u64;
        let memory = (bytes > 0).then(|| Buffer::unwritten(bytes + gap as u64)).transpose()?;
        let spare_start = memory.as_ref().map_or(std::ptr::null_mut(), Buffer::start);
        let blocks = spare_start.wrapping_add(spare);
        let held = |slot: &Slot| Held {
            rows: Rows::NONE,
            block: blocks.wrapping_add(slot.block * tile_len),
            staged_from: (std::ptr::null_mut(), 0, 0),
        };
        Ok(Workspace {
            tile: Tile::first(plan),
            spare: spare_start,
            held: self.slots.iter().map(held).collect(),
            _memory: memory,
        })
    }

    /// Computes `tile` into `output` with no staging, if it is one arithmetic step with one transposed operand.
    ///
    /// Returns false, having done nothing, unless that is the quickest way.
    ///
    /// # Safety
    /// As for [`evaluate`](Self::evaluate).
    #[inline(never)]
    pub(super) unsafe fn evaluate_crossed(&self, plan: &Plan, tile: &Tile, output: Rows) -> bool {
        let [_, _, Slot { action: Action::Run(kernel, [a, b, _], 2), .. }] = &self.slots[..] else {
            return false;
        };
        let (a, b) = (&self.slots[*a], &self.slots[*b]);
        let (turned, other) = if a.is_turned { (a, b) } else { (b, a) };
        if let Slot { action: Action::Fetch(operand, _), is_turned: true, .. } = *turned
            && kernel.takes_short_rows()
            && let Some(across) = plan.step(operand, plan.col_axes(), 0)
            && let Some(other) = other.action.in_place(plan, tile)
        {
            let sides = [Rows::new(tile.address(plan, operand), across), other, output];
            // SAFETY: the caller's.
            return unsafe {
                run_crossed(kernel, sides, a.is_turned, tile.len(plan.row_axes()), tile.len(plan.col_axes()))
            };
        }
        false
    }

    /// Computes the workspace's tile, and says where its values are: in `output`, if a kernel gives them.
    ///
    /// # Safety
    /// The schedule was arranged under `plan`, whose first operands are its inputs, and then made the workspace.
    /// There is an `output` just if the result is stored; it is writable, and an input that overlaps it is it.
    pub(super) unsafe fn evaluate(&self, plan: &Plan, workspace: &mut Workspace, output: Option<Rows>) -> Rows {
        let (tile, held) = (&workspace.tile, workspace.held.as_mut_slice());
        let (rows, cols) = (tile.len(plan.row_axes()), tile.len(plan.col_axes()));
        let mut steps = Steps::new(self, rows, cols, output.is_some());
        for (index, slot) in self.slots.iter().enumerate() {
            let block = Rows::new(held[index].block, (cols * slot.itemsize) as isize);
            held[index].rows = match &slot.action {
                &Action::Fetch(operand, Access::Staged) => {
                    let is_padded = slot.is_turned && (cols * slot.itemsize).is_multiple_of(PADDED_ROW);
                    let padding = if is_padded { ROW_PADDING as isize } else { 0 };
                    // A broadcast operand, such as a short bias, is replicated once and serves every tile.
                    let source = (tile.address(plan, operand), rows, cols);
                    if std::mem::replace(&mut held[index].staged_from, source) != source {
                        let mut list = [MaybeUninit::uninit(); MAX_RANK];
                        let sides = [Side::Block(slot.itemsize), Side::Operand(operand)];
                        let extents = tile.extents(plan, 0..plan.axes.len(), sides, &mut list);
                        if slot.is_periodic && cols > self.period {
                            let within_step = cols / extents[0].len;
                            extents[0].len = self.period.div_ceil(within_step).min(extents[0].len);
                        }
                        if is_padded {
                            for Extent { target, .. } in &mut *extents {
                                *target += *target / block.stride * padding;
                            }
                        }
                        // SAFETY: the tile lies within the operand's layout, and the block holds a tile.
                        unsafe { strided::copy(slot.itemsize, block.start, source.0, extents) };
                    }
                    Rows::new(block.start, block.stride + padding)
                }
                Action::Run(kernel, operands, arity) => {
                    let target = output.filter(|_| index + 1 == self.slots.len()).unwrap_or(block);
                    // SAFETY: `Program::step` checked the widths, and the step's block is an operand's only at its width.
                    unsafe { steps.run(kernel, &operands[..*arity], held, slot, target) };
                    target
                }
                action => action.in_place(plan, tile).unwrap(),
            };
        }
        steps.finish();
        held[held.len() - 1].rows
    }
}

/// A slot's state on one thread.
struct Held {
    rows: Rows,
    block: *mut u8,
    /// The address, rows and columns of what the block has.
    staged_from: (*mut u8, usize, usize),
}

/// One thread's tile and staging blocks, on cache lines of their own.
#[repr(align(64))]
pub(super) struct Workspace {
    pub(super) tile: Tile,
    pub(super) spare: *mut u8,
    held: SmallVec<[Held; 4]>,
    _memory: Option<Buffer>,
}

// SAFETY: a workspace is the only holder of its memory.
unsafe impl Send for Workspace {}
