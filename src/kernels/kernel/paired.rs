//! A loop over two rows that meet the same row, as those of `x + bias` do.
//!
//! Each load of that row then serves both, and the loads that it saves leave room for more of those that miss the cache.

use super::Rows;
use crate::simd::{Vector, unrolled, written_out};

/// The vectors of a row in one round.
const ROUND: usize = 4;

/// Two rows of values and two of the output, and the row that both meet.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    values: *const u8,
    output: *mut u8,
    /// The bytes from the first row to the second, in the values and in the output.
    apart: [isize; 2],
    shared: *const u8,
    /// Whether that is the first operand.
    pub(super) shared_leads: bool,
    /// The bytes in a row, which are those of one round or more.
    bytes: usize,
}

/// Has `sweep` compute `rows` of so many `bytes` two at a time, if they all meet one row. Says how many it did.
#[inline(never)]
pub(super) fn run(sweep: fn(&Pair), [a, b, output]: [Rows; 3], rows: usize, bytes: usize) -> usize {
    let (shared_leads, left) = (a.stride == 0, bytes % (16 * ROUND));
    let [values, shared] = if shared_leads { [b, a] } else { [a, b] };
    // The last round steps back to end with the row, which it cannot if the output replaces the values.
    let fits = bytes >= 16 * ROUND && (left == 0 || values.start != output.start);
    if shared.stride != 0 || a.repeated || b.repeated || !fits {
        return 0;
    }
    // Each half of the rows stays one stream.
    let half = rows / 2;
    let apart = [values.stride, output.stride].map(|stride| stride * half as isize);
    for row in 0..half {
        let from = |start: usize, bytes: usize| {
            let [values, output, shared] = [values, output, shared].map(|side| side.row(row).wrapping_add(start));
            sweep(&Pair { values, output, apart, shared, shared_leads, bytes });
        };
        from(0, bytes - left);
        if left > 0 {
            from(bytes - 16 * ROUND, 16 * ROUND);
        }
    }
    2 * half
}

/// Computes `function` of the values and the shared row, in that order.
///
/// # Safety
/// The rows are readable, and the output is writable. Only the values may overlap it, and then they are it.
#[inline(always)]
pub(super) unsafe fn sweep<V: Vector>(pair: &Pair, function: impl Fn(V, V) -> V) {
    let Pair { mut values, mut output, apart, mut shared, bytes, .. } = *pair;
    // SAFETY: the caller's.
    unsafe {
        let end = shared.add(bytes);
        loop {
            let held: [V; ROUND] = unrolled(|n| V::read(shared.add(16 * n)));
            written_out!(for row in ..2 => {
                let (from, to) = (values.offset(row as isize * apart[0]), output.offset(row as isize * apart[1]));
                written_out!(for n in ..ROUND => {
                    function(V::read(from.add(16 * n)), held[n]).write(to.add(16 * n));
                });
            });
            (values, output, shared) = (values.add(16 * ROUND), output.add(16 * ROUND), shared.add(16 * ROUND));
            if shared == end {
                break;
            }
        }
    }
}
