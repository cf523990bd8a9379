//! Variances and deviations straight from the sums of values that need no merging.

use std::cell::Cell;

use super::less_correction;
use crate::kernels::fold::{DIVISION, Ending, ROOT};
use crate::simd::float::Real;
use crate::simd::unrolled;

/// The vectors by which the ending trails the sums: enough for the divider to find its operands ready.
const LAG: usize = 8;

/// Takes one division where the moments would take two, as `(n Σd² − (Σd)²) / n` is the sum of squares.
pub(super) struct Outcome<V> {
    /// A power of two that brings the count to at most 1, so that nothing overflows before the squares do.
    scale: V,
    /// The count at that scale.
    weight: V,
    /// What makes results of the [`weighted`](Self::weighted) squares.
    pub(super) ending: Ending,
    /// The bytes of the list that have been through that.
    ended: Cell<usize>,
}

impl<V: Real> Outcome<V> {
    /// For results of `count` values each, whose sums of squares are to have this `ending`.
    #[inline(never)]
    pub(super) fn new(count: usize, ending: &Ending) -> Self {
        let scale = 1.0 / count.next_power_of_two() as f64;
        let weight = count as f64 * scale;
        Self {
            scale: V::of(scale),
            weight: V::of(weight),
            ending: ending.over(weight, size_of::<V::Lane>()),
            ended: Cell::new(0),
        }
    }

    /// The sum of the squared distances to the mean, times the weight.
    #[inline(always)]
    pub(super) fn weighted(&self, [distances, squares]: [V; 2]) -> V {
        less_correction(squares * self.weight, distances, distances * self.scale)
    }

    /// Writes `N` vectors of weighted squares from `index` on in a `list`, and ends as many that lie well behind them.
    ///
    /// # Safety
    /// The list has room for them, and is written in the order of a [`Group`](crate::kernels::fold::Group).
    #[inline(always)]
    pub(super) unsafe fn set<const N: usize>(&self, list: *mut u8, index: usize, sums: [[V; 2]; N]) {
        let reached = index * size_of::<V::Lane>();
        let vectors = list.wrapping_add(reached).cast::<[V; N]>();
        // SAFETY: the caller's.
        unsafe {
            vectors.write_unaligned(unrolled(
                #[inline(always)]
                |n| self.weighted(sums[n]),
            ));
            // A last group that has stepped back would end some results twice.
            if reached >= 16 * LAG && reached.is_multiple_of(16 * N) {
                let behind = vectors.byte_sub(16 * LAG);
                behind.write_unaligned(self.ending.of(behind.read_unaligned(), DIVISION | ROOT));
                self.ended.set(reached - 16 * (LAG - N));
            }
        }
    }

    /// Ends the rest of the list.
    ///
    /// # Safety
    /// It has `len` values.
    #[inline(always)]
    pub(super) unsafe fn catch_up(&self, list: *mut u8, len: usize) {
        // SAFETY: the caller's.
        unsafe { self.ending.apply(list.add(self.ended.get()), len - self.ended.get() / size_of::<V::Lane>()) };
    }
}
