//! The squares of each column of many small matrices.

use super::Outcome;
use crate::kernels::fold::{CHAIN, DIVISION, ROOT, Stack};
use crate::kernels::kernel::Rows;
use crate::simd::float::Real;
use crate::simd::{inlined, unrolled};

/// The rows that go into a pivot, unless that is more than half of them or less than a sixteenth.
const SAMPLED: usize = 8;

/// [`Fold::down_stack`](super::Fold::down_stack).
#[inline(always)]
pub(super) unsafe fn down_stack<V: Real>(results: Rows, stack: &Stack) {
    // A power of two has an exact reciprocal, which saves a division.
    let (rows, sampled) = (stack.rows, 1 << (stack.rows / 2).min(SAMPLED).max(stack.rows / 8).ilog2());
    let (outcome, weight, zeros) =
        (Outcome::<V>::new(rows, stack.ending), V::of(1.0 / sampled as f64), [V::zeroed(); 4]);
    let apart = rows / sampled;
    // SAFETY: the caller's.
    unsafe {
        stack.walk::<V, false>(
            results,
            #[inline(always)]
            |columns| {
                let totals = columns.every(apart).fold_first(
                    sampled,
                    zeros,
                    #[inline(always)]
                    |totals, next: [V; 4]| unrolled(|n| totals[n] + next[n]),
                );
                let pivots: [V; 4] = unrolled(|n| totals[n] * weight);
                let take = inlined(
                    #[inline(always)]
                    |[distances, squares]: [[V; 4]; 2], next: [V; 4]| {
                        let next: [V; 4] = unrolled(|n| next[n] - pivots[n]);
                        [unrolled(|n| distances[n] + next[n]), unrolled(|n| squares[n] + next[n] * next[n])]
                    },
                );
                let mut early = (rows - 2) / CHAIN * CHAIN;
                let mut sums = columns.below(early).fold(rows - early, [zeros; 2], take);
                while early > 0 {
                    early -= CHAIN;
                    let more = columns.below(early).fold_first(CHAIN, [zeros; 2], take);
                    sums = [unrolled(|n| sums[0][n] + more[0][n]), unrolled(|n| sums[1][n] + more[1][n])];
                }
                let squares = unrolled(
                    #[inline(always)]
                    |n| outcome.weighted([sums[0][n], sums[1][n]]),
                );
                outcome.ending.of(squares, DIVISION | ROOT)
            },
        )
    }
}
