//! The place of the extreme of each column of many small matrices.

use std::hint::black_box;

use bytemuck::cast;

use super::Locate;
use crate::kernels::fold::Stack;
use crate::kernels::kernel::Rows;
use crate::simd::{Number, Vector, u32x4, u64x2, unrolled};

/// A matrix that has rows of this many vectors, and more values than that, is searched quicker as a tile of its own.
const WIDE_ROW: usize = 8;
const SMALL_MATRIX: usize = 1024;

/// Where two vectors of at most four lanes have the same bits.
#[inline(always)]
fn are_same<V: Vector>(a: V, b: V) -> u32x4 {
    if V::LANES == 4 { cast::<V, u32x4>(a).equal(cast(b)) } else { cast(cast::<V, u64x2>(a).equal(cast(b))) }
}

impl<V: Vector> Locate<V> {
    /// 64-bit integers would not repay their room in the download.
    const HAS_STACKS: bool = V::LANES == 4 || V::IS_FLOAT;

    #[inline(always)]
    pub(super) fn is_best_in_stack(rows: usize, cols: usize) -> bool {
        Self::HAS_STACKS && (cols < WIDE_ROW * V::LANES || rows * cols <= SMALL_MATRIX)
    }

    /// [`Fold::down_stack`](super::Fold::down_stack).
    ///
    /// A row leads where it changes the bits of the greatest so far. The first NaN sets them all, so no later one does.
    #[inline(always)]
    pub(super) unsafe fn in_stack(&self, results: Rows, stack: &Stack) {
        assert!(Self::HAS_STACKS);
        // V8 would build these anew in each round.
        let (least, one) = black_box((V::splat(Number::LEAST), u32x4::splat(1)));
        let (rows, flip) = (stack.rows, self.flip);
        // SAFETY: the caller's.
        unsafe {
            stack.walk::<V, true>(
                results,
                #[inline(always)]
                |columns| {
                    // These count the rows since the last that led.
                    let (_, since) = columns.fold(
                        rows,
                        ([least; 4], [!u32x4::ZERO; 4]),
                        #[inline(always)]
                        |(best, since), next: [V; 4]| {
                            let greatest: [V; 4] = unrolled(|n| best[n].maximum(next[n] ^ flip));
                            (greatest, unrolled(|n| (since[n] + one) & are_same(best[n], greatest[n])))
                        },
                    );
                    unrolled(|n| cast(u32x4::splat(rows as u32 - 1) - since[n]))
                },
            )
        }
    }
}
