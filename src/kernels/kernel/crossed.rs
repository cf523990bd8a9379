//! A loop over a matrix of which one operand is transposed, as in `a + b.T`.
//!
//! Its squares turn in registers on their way into the function. Memory then serves all three sides at once, where
//! staging would have it serve them by turns.

use super::Rows;
use crate::simd::{Vector, transpose, unrolled, written_out};

/// A matrix of whole squares, each as wide as a vector.
#[derive(Clone, Copy)]
pub(crate) struct Squares {
    /// The columns of the transposed operand.
    pub(crate) turned: Rows,
    /// Whether that is the first operand.
    pub(crate) turned_leads: bool,
    /// The rows of the other, or a vector full of its one value.
    pub(crate) other: Rows,
    pub(crate) output: Rows,
    /// How many squares there are down, and how many across. There is at least one.
    pub(crate) counts: [usize; 2],
}

/// Computes `function` of the transposed operand and the other, in that order.
///
/// # Safety
/// The operands are readable, and the output is writable. Only the other may overlap it, and then is it.
#[inline(always)]
pub(super) unsafe fn sweep<V: Vector, const LANES: usize>(squares: &Squares, function: impl Fn(V, V) -> V) {
    let Squares { mut turned, mut other, mut output, counts: [mut down, across], .. } = *squares;
    let step = if other.repeated { 0 } else { 16 };
    loop {
        let (mut cols, mut beside, mut to, end) = (turned, other, output, output.start.wrapping_add(16 * across));
        loop {
            // SAFETY: the caller's.
            unsafe {
                let rows = transpose::<V, LANES>(unrolled(|col| V::read(cols.row(col))));
                let results: [V; LANES] = unrolled(|row| function(rows[row], V::read(beside.row(row))));
                written_out!(for row in ..LANES => {
                    results[row].write(to.row(row));
                });
            }
            (cols.start, beside.start) = (cols.row(LANES), beside.start.wrapping_add(step));
            to.start = to.start.wrapping_add(16);
            if to.start == end {
                break;
            }
        }
        (turned.start, other.start, output.start) =
            (turned.start.wrapping_add(16), other.row(LANES), output.row(LANES));
        down -= 1;
        if down == 0 {
            break;
        }
    }
}
