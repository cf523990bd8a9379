//! The place of the extreme of each row that the registers can hold.
//!
//! The first value that does not trail the row's best is the extreme. A NaN trails nothing either, so a row in which
//! all values but one trail has no NaN, and needs no other watch for it.

use bytemuck::cast;

use super::{Locate, Rank};
use crate::kernels::fold::{fold_terms, for_length};
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, fold_to_all, i16x8, inlined, narrow_masks, swizzle, u8x16, u32x4, unrolled, written_out};

/// How many of the `vectors` of a row step back to end with it. Long rows have an even number, which saves code.
const fn stepping_back(vectors: usize) -> usize {
    if vectors > 6 { 2 } else { 1 }
}

/// The bits that the mask of a vector gives: one for each lane, or two if it has 64.
const fn bits_in<V: Vector>() -> usize {
    if V::LANES == 2 { 4 } else { V::LANES }
}

/// How vectors cover a row.
#[derive(Clone, Copy)]
struct Cover {
    /// The bytes before those that step back.
    back: usize,
    /// The factor that moves the bits of their masks as far. A shift would tie up a register in V8.
    shift: u64,
    /// Where all masks narrow to one vector, the shuffle that drops its repeats.
    distinct: u8x16,
}

impl Cover {
    #[inline(always)]
    fn new<V: Vector>(vectors: usize, cols: usize) -> Self {
        let (back, each) = (cols * size_of::<V::Lane>() - 16 * stepping_back(vectors), bits_in::<V>());
        let before = back * each / 16;
        let [leading, before_last, end] =
            [(vectors - 1) * each, before, before + each].map(|bits| u8x16::splat(bits as u8));
        let lanes = u8x16::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        let distinct = (lanes + (leading.less_equal(lanes) & (leading - before_last))) | end.less_equal(lanes);
        Self { back, shift: 1 << before, distinct }
    }

    /// The bits of the values that trail the best of the row at `start`, which has `N` vectors.
    #[inline(always)]
    unsafe fn trailing<V: Vector, const LEAST: bool, const N: usize>(
        self,
        rank: Rank<V, LEAST>,
        start: *const u8,
    ) -> u64 {
        let (leading, later) = (N - stepping_back(N), start.wrapping_add(self.back));
        let row: [V; N] = unrolled(
            #[inline(always)]
            // SAFETY: the caller's.
            |n| {
                rank.of(unsafe { V::read(if n < leading { start.add(16 * n) } else { later.add(16 * (n - leading)) }) })
            },
        );
        let extreme = fold_to_all(best_of::<V, LEAST, N>(row), Rank::<V, LEAST>::best);
        let trails: [V; N] = unrolled(
            #[inline(always)]
            |n| Rank::<V, LEAST>::trails(row[n], extreme),
        );
        if N * bits_in::<V>() <= 16 {
            return swizzle(narrowed(&trails), self.distinct).to_bitmask().into();
        }
        bits_of(&trails[..leading]) | (bits_of(&trails[leading..]) * self.shift)
    }
}

/// Rows are taken from both halves of a tile by turns, as memory serves two streams better than one. The halves share
/// the middle row, if there is one.
struct Search {
    flip: u8x16,
    cover: Cover,
    values: Rows,
    places: *mut u32,
    pairs: usize,
    /// The rows from one half to the other, and their bytes.
    apart: usize,
    far: isize,
}

// SAFETY, for every block below: that of `Fold`.
impl<V: Vector> Locate<V> {
    /// Gives the place alone for each row, or returns false: where they are too short or long, or there may be a NaN.
    #[inline(always)]
    pub(super) unsafe fn held_rows(&self, places: *mut u32, values: Rows, rows: usize, cols: usize) -> bool {
        let (row_bytes, least) = (cols * size_of::<V::Lane>(), cols.div_ceil(V::LANES));
        let vectors = least.next_multiple_of(stepping_back(least));
        let instance = if self.ranks_least() { instance::<V, true>(vectors) } else { instance::<V, false>(vectors) };
        let Some(search) = instance else { return false };
        let (cover, pairs, apart) = (Cover::new::<V>(vectors, cols), rows.div_ceil(2), rows / 2);
        let far = values.stride.wrapping_mul(apart as isize);
        let trailers = unsafe { search(&Search { flip: cast(self.flip), cover, values, places, pairs, apart, far }) };
        if !V::IS_FLOAT || trailers == 2 * pairs * (cols - 1) {
            return true;
        }
        // A tie looks like a NaN, so a sum has the last word.
        let term = |at: usize| [unsafe { V::read(values.start.add(at)) }];
        values.stride == row_bytes as isize && !fold_terms(rows * row_bytes, V::zeroed(), V::add, term)[0].has_nan()
    }
}

#[inline(always)]
fn instance<V: Vector, const LEAST: bool>(vectors: usize) -> Option<unsafe fn(&Search) -> usize> {
    match V::LANES {
        16 => for_length!(vectors, search::<V, LEAST>, [2, 3, 4]),
        8 => for_length!(vectors, search::<V, LEAST>, [2, 3, 4, 5, 6, 8]),
        2 if !V::IS_FLOAT => None,
        _ => for_length!(vectors, search::<V, LEAST>, [3, 4, 5, 6, 8, 10, 12]),
    }
}

/// Does rows of `N` vectors, and returns how many values trail, if they are floats.
unsafe fn search<V: Vector, const LEAST: bool, const N: usize>(search: &Search) -> usize {
    let Search { flip, cover, values, places, pairs, apart, far } = *search;
    let (rank, mut start, mut bits) = (Rank::<V, LEAST> { flip: cast(flip) }, values.start, 0);
    // V8 would copy a pointer that moves on after its store.
    let (mut place, last) = (places.wrapping_sub(1), places.wrapping_add(pairs - 1));
    while place != last {
        place = place.wrapping_add(1);
        written_out!(for half in ..2 => {
            let trailing = unsafe { cover.trailing::<V, LEAST, N>(rank, start.wrapping_offset(half as isize * far)) };
            let (count, first) = match N * bits_in::<V>() {
                ..=32 => ((trailing as u32).count_ones(), (trailing as u32).trailing_ones()),
                _ => (trailing.count_ones(), trailing.trailing_ones()),
            };
            bits += count as usize;
            unsafe { *place.add(half * apart) = first / (bits_in::<V>() / V::LANES) as u32 };
        });
        start = start.wrapping_offset(values.stride);
    }
    if V::IS_FLOAT { bits / (bits_in::<V>() / V::LANES) } else { 0 }
}

/// The best of each lane, by a tree.
#[inline(always)]
fn best_of<V: Vector, const LEAST: bool, const N: usize>(mut vectors: [V; N]) -> V {
    written_out!(for level in ..4 => {
        written_out!(for pair in ..6 => {
            let (early, late) = (pair << (level + 1), (2 * pair + 1) << level);
            if late < N {
                vectors[early] = Rank::<V, LEAST>::best(vectors[early], vectors[late]);
            }
        });
    });
    vectors[0]
}

/// The bits of a constant number of masks, which leave at most two over when they narrow to whole vectors.
#[inline(always)]
fn bits_of<V: Vector>(masks: &[V]) -> u64 {
    let (each, mut bits) = (bits_in::<V>(), 0);
    let four_bits = |mask: V| cast::<_, u32x4>(mask).to_bitmask();
    written_out!(for part in ..4 => {
        let rest = masks.get(part * 16 / each..).unwrap_or(&[]);
        bits |= u64::from(match *rest {
            [] => 0,
            [mask] if each == 8 => cast::<_, i16x8>(mask).to_bitmask(),
            [mask] if each == 4 => four_bits(mask),
            [low, high] if each == 4 => four_bits(low) | four_bits(high) << 4,
            _ => narrowed(rest).to_bitmask(),
        }) << (16 * part);
    });
    bits
}

/// A byte for each bit of the first `masks`. The last repeats if they are too few.
#[inline(always)]
fn narrowed<V: Vector>(masks: &[V]) -> u8x16 {
    let mask = inlined(
        #[inline(always)]
        |n: usize| masks[n.min(masks.len() - 1)],
    );
    match V::LANES {
        2 => narrow_masks(
            #[inline(always)]
            |n| cast::<_, u32x4>(mask(n)),
        ),
        _ => narrow_masks(mask),
    }
}
