//! The two key types.

use std::ops::{BitAnd, BitXor, Not};

use bytemuck::Pod;

use crate::simd::{Vector, even_lanes, fold_lanes, i32x4, i64x2, u32x4, unrolled};

/// `i32` or `i64`.
pub(crate) trait Key:
    Pod + Ord + Send + Sync + Into<i64> + Not<Output = Self> + BitAnd<Output = Self> + BitXor<Output = Self>
{
    type Vector: Vector<Lane = Self>;
    const LANES: usize = 16 / size_of::<Self>();
    const MIN: Self;
    const MAX: Self;

    /// The low bits of `value`.
    fn truncate(value: i64) -> Self;
    /// How far `self` is above `base`, which is not above it.
    fn above(self, base: Self) -> u64;
    /// `self.above(base) >> shift`, in the key's own width.
    fn shifted(self, base: Self, shift: u32) -> usize;
    fn splat(self) -> Self::Vector;
    /// −1 for each of four pairs in which `a` is below `b`, and 0 for the others.
    fn each_below(a: [Self; 4], b: [Self; 4]) -> i32x4;
    /// `(key − base) >> shift & mask` of each key.
    fn digits(keys: [Self; 4], base: Self, shift: u32, mask: u32) -> [u32; 4];
    /// The lesser and the greater of each pair.
    fn ordered(a: [Self; 4], b: [Self; 4]) -> ([Self; 4], [Self; 4]);
    /// A bit for each key that is at most `bound`.
    fn not_above(keys: &[Self; 16], bound: Self) -> u32;

    /// The first lanes of `keys`.
    #[inline(always)]
    fn load(keys: &[Self]) -> Self::Vector {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&keys[..Self::LANES]))
    }
}

macro_rules! keys {
    ($($key:ty, $unsigned:ty, $vector:ty;)+) => {$(
        impl Key for $key {
            type Vector = $vector;
            const MIN: Self = <$key>::MIN;
            const MAX: Self = <$key>::MAX;

            #[inline(always)]
            fn truncate(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn above(self, base: Self) -> u64 {
                self.wrapping_sub(base) as $unsigned as u64
            }

            #[inline(always)]
            fn shifted(self, base: Self, shift: u32) -> usize {
                (self.wrapping_sub(base) as $unsigned >> shift) as usize
            }

            #[inline(always)]
            fn splat(self) -> $vector {
                <$vector>::splat(self)
            }

            #[inline(always)]
            fn each_below(a: [Self; 4], b: [Self; 4]) -> i32x4 {
                let [a, b]: [[$vector; 4 / Self::LANES]; 2] = bytemuck::cast([a, b]);
                let mask = |part: usize| bytemuck::cast::<_, i32x4>(a[part].simd_lt(b[part]));
                if Self::LANES == 4 { mask(0) } else { even_lanes(mask(0), mask(a.len() - 1)) }
            }

            #[inline(always)]
            fn digits(keys: [Self; 4], base: Self, shift: u32, mask: u32) -> [u32; 4] {
                let vectors: [$vector; 4 / Self::LANES] = bytemuck::cast(keys);
                let shifted: [Self; 4] = bytemuck::cast(vectors.map(|keys| (keys - base.splat()).cast_unsigned() >> shift));
                (u32x4::from_array(shifted.map(|key| key as u32)) & u32x4::splat(mask)).to_array()
            }

            #[inline(always)]
            fn ordered(a: [Self; 4], b: [Self; 4]) -> ([Self; 4], [Self; 4]) {
                let [mut low, mut high]: [[$vector; 4 / Self::LANES]; 2] = bytemuck::cast([a, b]);
                for (low, high) in low.iter_mut().zip(&mut high) {
                    // There is no instruction for the lesser of 64-bit lanes.
                    let swap = (*low ^ *high) & high.simd_lt(*low);
                    (*low, *high) = if Self::LANES == 4 { (<$vector>::min(*low, *high), <$vector>::max(*low, *high)) } else { (*low ^ swap, *high ^ swap) };
                }
                (bytemuck::cast(low), bytemuck::cast(high))
            }

            #[inline(always)]
            fn not_above(keys: &[Self; 16], bound: Self) -> u32 {
                let above = |at: usize| bound.splat().less(Self::load(&keys[at..])).to_bitmask() << at;
                (0..16 / Self::LANES).fold(0xffff, |bits, vector| bits ^ above(vector * Self::LANES))
            }
        }
    )+};
}

keys! {
    i32, u32, i32x4;
    i64, u64, i64x2;
}

/// The least and the greatest of `keys`.
#[inline(never)]
pub(super) fn extremes<K: Key>(keys: &[K]) -> (K, K) {
    let (mut least, mut greatest) = ([K::MAX.splat(); 2], [K::MIN.splat(); 2]);
    let blocks = keys.chunks_exact(2 * K::LANES);
    let rest = blocks.remainder();
    for block in blocks {
        let pair: [K::Vector; 2] = unrolled(|n| K::load(&block[n * K::LANES..]));
        (least, greatest) = (unrolled(|n| least[n].lesser_of(pair[n])), unrolled(|n| greatest[n].greater_of(pair[n])));
    }
    let all = (
        fold_lanes(least[0].lesser_of(least[1]), Vector::lesser_of),
        fold_lanes(greatest[0].greater_of(greatest[1]), Vector::greater_of),
    );
    rest.iter().fold(all, |(least, greatest), &key| (least.min(key), greatest.max(key)))
}
