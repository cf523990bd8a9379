//! Turns the masks of a few vectors into one number, whose bits are in the order of their lanes.

use bytemuck::cast;

use crate::simd::{Vector, i16x8, inlined, narrow_masks, u8x16, u32x4, written_out};

/// The bits that the mask of a vector gives: one for each lane, or two if it has 64.
pub(super) const fn bits_in<V: Vector>() -> usize {
    if V::LANES == 2 { 4 } else { V::LANES }
}

/// The lanes that so many `bits` stand for.
#[inline(always)]
pub(super) const fn lanes_in<V: Vector>(bits: usize) -> usize {
    bits / (bits_in::<V>() / V::LANES)
}

/// The bits of a constant number of masks, which leave at most two over when they narrow to whole vectors.
#[inline(always)]
pub(super) fn bits_of<V: Vector>(masks: &[V]) -> u64 {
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
pub(super) fn narrowed<V: Vector>(masks: &[V]) -> u8x16 {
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
