//! Moves between lanes.

use bytemuck::{Zeroable, cast};

use super::{Vector, i8x16, i32x4, u8x16, u64x2};

/// [`std::array::from_fn`], but sure to be inlined, so that the items stay in registers.
#[inline(always)]
pub(crate) fn unrolled<T: Zeroable + Copy, const N: usize>(item: impl Fn(usize) -> T) -> [T; N] {
    let mut items = [T::zeroed(); N];
    #[allow(clippy::needless_range_loop)]
    for index in 0..N {
        items[index] = item(index);
    }
    items
}

/// A loop of up to eight steps, written out. The compiler declines to do that where they are long, or can leave it.
macro_rules! written_out {
    (for $step:ident in ..$count:expr => $body:block) => {
        written_out!($step, $count, $body, 0 1 2 3 4 5 6 7)
    };
    ($step:ident, $count:expr, $body:block, $($index:literal)+) => {$(
        if const { $index < $count } {
            // Not a literal, or lints would check the indices of the steps that are left out.
            let $step = std::convert::identity::<usize>($index);
            $body
        }
    )+};
}
pub(crate) use written_out;

/// Lets a closure that is bound to a name be `#[inline(always)]`, which Rust allows only on an argument.
#[inline(always)]
pub(crate) fn inlined<F>(closure: F) -> F {
    closure
}

/// Where pieces of `step` start that cover `len`, which is no less. The last steps back over the one before it.
#[inline(always)]
pub(crate) fn covering_starts(len: usize, step: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(step)).map(move |index| (index * step).min(len - step))
}

/// The mask of the last `count` bytes of a vector.
#[inline(always)]
pub(crate) fn last_bytes<V: Vector>(count: usize) -> V {
    static MASKS: [[u8; 16]; 2] = [[0; 16], [u8::MAX; 16]];
    bytemuck::pod_read_unaligned(&MASKS.as_flattened()[count..][..16])
}

/// Transposes a square of `N` vectors of `N` lanes.
#[inline(always)]
pub(crate) fn transpose<V: Vector, const N: usize>(rows: [V; N]) -> [V; N] {
    // As loops, the rounds and pairs of a large square would stay rolled, and go through memory.
    #[inline(always)]
    fn round<V: Vector, const N: usize>(rows: [V; N], number: u32) -> [V; N] {
        if number >= N.ilog2() {
            return rows;
        }
        let mut next = rows;
        macro_rules! pairs {
            ($($pair:literal)+) => {$(
                if const { $pair < N / 2 } {
                    [next[2 * $pair % N], next[(2 * $pair + 1) % N]] = rows[$pair % N].interleave(rows[($pair + N / 2) % N]);
                }
            )+};
        }
        pairs!(0 1 2 3 4 5 6 7);
        next
    }
    round(round(round(round(rows, 0), 1), 2), 3)
}

/// The even lanes of two vectors, which are the low halves of lanes twice as wide.
#[inline(always)]
pub(crate) fn even_lanes(a: i32x4, b: i32x4) -> i32x4 {
    let [low, high] = a.interleave(b);
    low.interleave(high)[0]
}

/// For each four bits of a mask, the number of each lane that is set, and then zeros.
pub(crate) const fn table_of_set_lanes() -> [[i32; 4]; 16] {
    let (mut table, mut entry) = ([[0; 4]; 16], 0_usize);
    while entry < 64 {
        let (bits, lane) = (entry / 4, entry % 4);
        if bits >> lane & 1 == 1 {
            table[bits][(bits & ((1 << lane) - 1)).count_ones() as usize] = lane as i32;
        }
        entry += 1;
    }
    table
}

/// For each four bits, the shuffle that brings to the front the elements, of `size` bytes, of those that are set.
pub(crate) const fn packings(size: usize) -> [[u8; 16]; 16] {
    let (set_lanes, mut table, mut entry) = (table_of_set_lanes(), [[0; 16]; 16], 0);
    while entry < 256 {
        let (bits, byte) = (entry / 16, entry % 16);
        if byte / size < 4 {
            table[bits][byte] = (set_lanes[bits][byte / size] as usize * size + byte % size) as u8;
        }
        entry += 1;
    }
    table
}

/// The bytes of `table` at `indices`, and 0 where an index is past 15.
#[inline(always)]
pub(crate) fn swizzle(table: u8x16, indices: u8x16) -> u8x16 {
    table.shuffle_zeroing(indices)
}

/// Combines all lanes of `vector`, half against half.
#[inline(always)]
pub(crate) fn fold_lanes<V: Vector>(mut vector: V, combine: impl Fn(V, V) -> V) -> V::Lane {
    let [low, high]: [u64; 2] = cast(vector);
    vector = combine(vector, cast([high, low]));
    for bits in [32_u32, 16, 8] {
        if size_of::<V::Lane>() * 8 <= bits as usize {
            vector = combine(vector, cast(cast::<_, u64x2>(vector) >> bits));
        }
    }
    vector.lane(0)
}

/// The same, in every lane.
#[inline(always)]
pub(crate) fn fold_to_all<V: Vector>(mut vector: V, combine: impl Fn(V, V) -> V) -> V {
    if V::LANES > 4 {
        return V::splat(fold_lanes(vector, combine));
    }
    written_out!(for level in ..V::LANES / 2 => {
        let quarters: [u32; 4] = cast(vector);
        vector = combine(vector, cast::<[u32; 4], V>(unrolled(|n| quarters[n ^ (2 >> level)])));
    });
    vector
}

/// Combines the lanes of each vector of a `square`, of two or four, into one lane of the result.
#[inline(always)]
pub(crate) fn fold_square<V: Vector>(square: &[V], combine: impl Fn(V, V) -> V) -> V {
    let halve = |a: V, b: V| {
        let [low, high] = a.interleave(b);
        combine(low, high)
    };
    match *square {
        [a, b] => halve(a, b),
        [a, b, c, d] => halve(halve(a, c), halve(b, d)),
        _ => unreachable!(),
    }
}

/// Combines the lanes of each of four vectors, which have at most four. The four results fill one vector, or two.
#[inline(always)]
pub(crate) fn fold_four<V: Vector>([a, b, c, d]: [V; 4], combine: impl Fn(V, V) -> V + Copy) -> [V; 2] {
    if V::LANES == 4 {
        [fold_square(&[a, b, c, d], combine); 2]
    } else {
        [fold_square(&[a, b], combine), fold_square(&[c, d], combine)]
    }
}

/// One of the results of [`fold_four`], in every lane.
#[inline(always)]
pub(crate) fn lane_of_four<V: Vector>(four: [V; 2], index: usize) -> V {
    V::splat(four[index / V::LANES].lane(index % V::LANES))
}

/// Sixteen mask lanes, which `mask(0)`, `mask(1)`, … give, as sixteen mask bytes. Any `i8` narrows as a mask does.
#[inline(always)]
pub(crate) fn narrow_masks<V: Vector>(mask: impl Fn(usize) -> V) -> u8x16 {
    let halve = |low: i8x16, high: i8x16| i8x16::from_i16x16_saturate(cast([low, high]));
    let two = |first: usize| halve(cast(mask(first)), cast(mask(first + 1)));
    match V::LANES {
        16 => cast(mask(0)),
        8 => cast(two(0)),
        4 => cast(halve(two(0), two(2))),
        _ => cast(halve(halve(two(0), two(2)), halve(two(4), two(6)))),
    }
}

/// Vector number `part` of the sixteen mask lanes that the mask bytes widen to.
#[inline(always)]
pub(crate) fn widen_masks<V: Vector>(mut bytes: u8x16, part: usize) -> V {
    if V::LANES == 2 {
        // Three rounds would stay a loop, with a branch in it.
        return cast(swizzle(bytes, cast::<_, u8x16>([[0_u8; 8], [1; 8]]) + u8x16::splat(2 * part as u8)));
    }
    for level in (0..size_of::<V::Lane>().ilog2()).rev() {
        bytes = bytes.interleave(bytes)[part >> level & 1];
    }
    cast(bytes)
}
