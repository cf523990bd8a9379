//! The further loops of the four arithmetic kernels, for layouts that cost other kernels staging or more loads.

use std::ptr::NonNull;

use super::paired::{self, Pair};
use super::{Groups, Kernel, Rows, SHORT_ROWS, Squares, crossed, short_rows, shuffled};
use crate::simd::Vector;

/// Only the methods of a kernel call these.
pub(super) struct Loops {
    /// Over rows and columns, of which at most one operand is repeated.
    pub(super) rows: fn(&[Rows; 2], Rows, usize, usize),
    pub(super) pair: fn(&Pair),
    groups: fn(&Groups),
    squares: fn(&Squares),
}

/// Computes `F`, a function that takes no memory and so lies at any address, of two vectors that may be `SWAPPED`.
#[inline(always)]
fn apply<V, F: Fn([V; 2]) -> V, const SWAPPED: bool>(a: V, b: V) -> V {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: as in `from_body`: `with_further_loops` has forgotten such a function.
    unsafe { NonNull::<F>::dangling().as_ref()(if SWAPPED { [b, a] } else { [a, b] }) }
}

impl Kernel {
    /// Adds these loops to a kernel of two operands, which computes `function`.
    #[inline(always)]
    pub(super) fn with_further_loops<V: Vector, F: Fn([V; 2]) -> V + Sync + 'static>(self, function: F) -> Self {
        std::mem::forget(function);
        // SAFETY, for all: the methods that call them vouch for the addresses.
        let loops = &const {
            Loops {
                rows: |&[a, b], output, rows, cols| unsafe {
                    if a.repeated {
                        short_rows::sweep::<V, true>([b, a, output], rows, cols, apply::<V, F, true>);
                    } else if b.repeated {
                        short_rows::sweep::<V, true>([a, b, output], rows, cols, apply::<V, F, false>);
                    } else {
                        short_rows::sweep::<V, false>([a, b, output], rows, cols, apply::<V, F, false>);
                    }
                },
                pair: |pair| unsafe {
                    if pair.shared_leads {
                        paired::sweep(pair, apply::<V, F, true>);
                    } else {
                        paired::sweep(pair, apply::<V, F, false>);
                    }
                },
                groups: |groups| unsafe {
                    if groups.few_lead {
                        shuffled::sweep(groups, apply::<V, F, true>);
                    } else {
                        shuffled::sweep(groups, apply::<V, F, false>);
                    }
                },
                squares: |squares| unsafe {
                    match (V::LANES, squares.turned_leads) {
                        (4, true) => crossed::sweep::<V, 4>(squares, apply::<V, F, false>),
                        (4, false) => crossed::sweep::<V, 4>(squares, apply::<V, F, true>),
                        (_, true) => crossed::sweep::<V, 2>(squares, apply::<V, F, false>),
                        (_, false) => crossed::sweep::<V, 2>(squares, apply::<V, F, true>),
                    }
                },
            }
        };
        Self { loops: (V::LANES <= SHORT_ROWS.start).then_some(loops), ..self }
    }

    /// Whether short rows cost it no more than long ones, unless both operands are repeated.
    pub(crate) fn takes_short_rows(&self) -> bool {
        self.loops.is_some()
    }

    /// Computes `groups`, which a kernel that takes short rows can.
    ///
    /// # Safety
    /// As for [`shuffled::sweep`].
    #[inline(always)]
    pub(crate) unsafe fn run_groups(&self, groups: &Groups) {
        let Some(loops) = self.loops else { unreachable!() };
        (loops.groups)(groups);
    }

    /// Computes `squares`, which a kernel that takes short rows can.
    ///
    /// # Safety
    /// As for [`crossed::sweep`].
    #[inline(always)]
    pub(crate) unsafe fn run_squares(&self, squares: &Squares) {
        let Some(loops) = self.loops else { unreachable!() };
        (loops.squares)(squares);
    }

    /// Runs the loops for short rows on `count` matrices, of which the two operands and the output have the first, so far `apart`.
    ///
    /// # Safety
    /// As for [`Kernel::run`], on each matrix. The rows have a vector, and at most one operand is repeated.
    #[inline(always)]
    pub(crate) unsafe fn run_stack(
        &self,
        [a, b, mut output]: [Rows; 3],
        apart: [isize; 3],
        [count, rows, cols]: [usize; 3],
    ) {
        let (Some(loops), mut inputs) = (self.loops, [a, b]) else { unreachable!() };
        for _ in 0..count {
            (loops.rows)(&inputs, output, rows, cols);
            inputs[0].start = inputs[0].start.wrapping_offset(apart[0]);
            inputs[1].start = inputs[1].start.wrapping_offset(apart[1]);
            output.start = output.start.wrapping_offset(apart[2]);
        }
    }
}
