//! Runs several kernels over one run of elements, in short turns.
//!
//! One after the other, they would leave memory idle during all but the first and the last. In turns, it fetches
//! and stores while they compute.

use std::mem::MaybeUninit;

use super::{Body, CHUNK, Cursor, Cursors, Kernel, MAX_ARITY, Rows, Spare};

/// The chunks in a turn. Fewer would not repay the call.
const TURN: usize = 32;
const MOST_LEGS: usize = 8;

/// A kernel, and how far it has come.
struct Leg {
    body: Body,
    cursors: Cursors,
    output: *mut u8,
    output_step: usize,
}

/// Kernels that wait to run. It must not move while it has any, as their cursors may point into it.
pub(crate) struct Relay {
    chunks: usize,
    len: usize,
    legs: [MaybeUninit<Leg>; MOST_LEGS],
    spares: [[Spare; MAX_ARITY]; MOST_LEGS],
}

impl Relay {
    #[inline(always)]
    pub(crate) fn new(chunks: usize) -> Self {
        let (legs, spares) = ([const { MaybeUninit::uninit() }; _], [[Spare::uninit(); _]; _]);
        Self { chunks, len: 0, legs, spares }
    }

    /// Has `kernel` run after those that wait, by the end of the next [`finish`](Self::finish).
    ///
    /// # Safety
    /// As for [`Kernel::run`] on one row of the relay's chunks, until then. Operands of different kernels are the same
    /// elements or do not overlap.
    #[inline(always)]
    pub(crate) unsafe fn push(&mut self, kernel: &Kernel, inputs: &[Rows], output: Rows) {
        if self.len >= MOST_LEGS {
            self.finish();
        }
        let (cursors, output_step) = ([Cursor::NONE; MAX_ARITY], CHUNK * usize::from(kernel.output_size));
        let leg = self.legs[self.len].write(Leg { body: kernel.body, cursors, output: output.start, output_step });
        let operands = inputs.iter().zip(&mut leg.cursors).zip(&mut self.spares[self.len]).zip(kernel.input_sizes);
        for (((input, cursor), spare), size) in operands {
            // SAFETY: the caller's.
            *cursor = unsafe { Cursor::new(input, 0, size.into(), spare) };
        }
        self.len += 1;
    }

    /// Runs the kernels that wait.
    #[inline(never)]
    pub(crate) fn finish(&mut self) {
        let (legs, mut left) = (&mut self.legs[..std::mem::take(&mut self.len)], self.chunks);
        while left > 0 {
            let chunks = if legs.len() > 1 { left.min(TURN) } else { left };
            for leg in legs.iter_mut() {
                // SAFETY: `push` wrote it.
                let leg = unsafe { leg.assume_init_mut() };
                (leg.body)(&leg.cursors, leg.output, chunks);
                leg.cursors.iter_mut().for_each(|cursor| cursor.at = cursor.at.wrapping_add(chunks * cursor.step));
                leg.output = leg.output.wrapping_add(chunks * leg.output_step);
            }
            left -= chunks;
        }
    }
}
