//! The place of the extreme of each row that the registers can hold.
//!
//! The first value that does not trail the row's best is the extreme. A NaN trails nothing either, so a row in which
//! all values but one trail has no NaN, and needs no other watch for it.

use bytemuck::cast;

use super::bits::{bits_in, bits_of, lanes_in, narrowed};
use super::{Locate, Rank};
use crate::kernels::fold::for_length;
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, fold_to_all, swizzle, u8x16, unrolled, written_out};

/// How many of the `vectors` of a row step back to end with it. Long rows have an even number, which saves code.
const fn stepping_back(vectors: usize) -> usize {
    if vectors > 6 { 2 } else { 1 }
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
        let lanes = u8x16::from_array(std::array::from_fn(|lane| lane as u8));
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
    /// The rows from one half to the other, and their bytes, which V8 would multiply anew for each row.
    apart: usize,
    far: isize,
}

// SAFETY, for every block below: that of `Fold`.
impl<V: Vector> Locate<V> {
    /// Gives the place alone for each row, unless they are too short or long, and tells whether no NaN can be among them.
    #[inline(always)]
    pub(super) unsafe fn held_rows(&self, places: *mut u32, values: Rows, rows: usize, cols: usize) -> Option<bool> {
        let least = cols.div_ceil(V::LANES);
        let vectors = least.next_multiple_of(stepping_back(least));
        let instance = if self.ranks_least() { instance::<V, true>(vectors) } else { instance::<V, false>(vectors) };
        let search = instance?;
        let (cover, pairs, apart) = (Cover::new::<V>(vectors, cols), rows.div_ceil(2), rows / 2);
        let far = values.stride.wrapping_mul(apart as isize);
        let trailers = unsafe { search(&Search { flip: cast(self.flip), cover, values, places, pairs, apart, far }) };
        // A tie looks like a NaN.
        Some(trailers == 2 * pairs * (cols - 1))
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
            unsafe { *place.add(half * apart) = lanes_in::<V>(first as usize) as u32 };
        });
        start = start.wrapping_offset(values.stride);
    }
    if V::IS_FLOAT { lanes_in::<V>(bits) } else { 0 }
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
