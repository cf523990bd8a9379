//! Runs the steps of a schedule on one tile: as a chain, in turns, or one after the other.

use super::{Held, LONG_ROW, Schedule, Slot};
use crate::kernels::kernel::{CHAIN_GRAIN, CHUNK, Chain, Kernel, MAX_ARITY, Relay, Rows};

/// The steps on a tile of `rows` of `cols`. It must not move until it has finished.
pub(super) struct Steps<'a> {
    schedule: &'a Schedule,
    rows: usize,
    cols: usize,
    /// The columns that a chain computes. Its kernels do the rest singly, which only a long row repays.
    chained_cols: usize,
    take_turns: bool,
    chain: Chain,
    relay: Relay,
}

impl<'a> Steps<'a> {
    #[inline(always)]
    pub(super) fn new(schedule: &'a Schedule, rows: usize, cols: usize, is_stored: bool) -> Self {
        let rest = cols % CHAIN_GRAIN;
        let chained_cols = if rest == 0 || cols >= LONG_ROW { cols - rest } else { 0 };
        let take_turns = is_stored && rows == 1 && cols.is_multiple_of(CHUNK);
        Self { schedule, rows, cols, chained_cols, take_turns, chain: Chain::new(), relay: Relay::new(cols / CHUNK) }
    }

    /// Has the `kernel` of `slot` compute `target` from the slots of its `operands`, by the end of [`Self::finish`].
    ///
    /// # Safety
    /// As for [`Kernel::run`], until then. Steps come in the schedule's order.
    #[inline(always)]
    pub(super) unsafe fn run(&mut self, kernel: &Kernel, operands: &[usize], held: &[Held], slot: &Slot, target: Rows) {
        let (&Self { schedule, rows, cols, chained_cols, .. }, arity) = (&*self, operands.len());
        let (slots, is_chained) = (&schedule.slots[..], chained_cols > 0 && (slot.feeds || !self.chain.is_empty()));
        let is_in_periods = match is_chained {
            true => schedule.period > 0,
            false => operands.iter().any(|&operand| slots[operand].is_periodic),
        };
        // Where a short operand is read again and again, the tile's one row is cut into a row for each period.
        let width = if is_in_periods { schedule.period } else { cols };
        let (mut sides, mut sizes) = ([target; MAX_ARITY + 1], [slot.itemsize; MAX_ARITY + 1]);
        for ((side, size), &operand) in sides.iter_mut().zip(&mut sizes).zip(operands) {
            (*side, *size) = (held[operand].rows, slots[operand].itemsize);
            if is_in_periods {
                side.stride = if slots[operand].is_periodic || side.repeated { 0 } else { (width * *size) as isize };
            }
        }
        if is_in_periods {
            sides[MAX_ARITY].stride = (width * slot.itemsize) as isize;
        }

        let [mut inputs @ .., output] = sides;
        // SAFETY: the caller's, as the parts make up the tile.
        unsafe {
            if self.take_turns && !is_chained && !is_in_periods {
                return self.relay.push(kernel, &inputs[..arity], output);
            }
            self.relay.finish();
            let done = if is_chained {
                self.chain.push(kernel, &mut inputs, slot.chained_from.into());
                if !slot.feeds {
                    self.chain.finish(output, slot.itemsize, width.min(chained_cols), rows * chained_cols);
                }
                chained_cols
            } else {
                kernel.run(&inputs[..arity], output, rows * (cols / width), width);
                cols - cols % width
            };
            if done < cols {
                for (side, size) in sides.iter_mut().zip(sizes) {
                    *side = side.from(done / width, done % width, size);
                }
                kernel.run(&sides[..arity], sides[MAX_ARITY], rows, cols - done);
            }
        }
    }

    #[inline(always)]
    pub(super) fn finish(&mut self) {
        self.relay.finish();
    }
}
