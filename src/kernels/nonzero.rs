//! Counts, finds and lists the bytes that are not zero, and packs the values beside them.

use bytemuck::{Pod, cast};

use crate::simd::{Vector, i8x16, i32x4, packings, swizzle, table_of_set_lanes, u8x16, written_out};

/// For each four bits, the numbers of those that are set.
static SET_BITS: [[i32; 4]; 16] = table_of_set_lanes();

/// Up to this many of 64 flags, finding each in turn beats the table.
const SPARSE: u32 = 8;

/// A bit for each flag that is not zero.
#[inline(always)]
fn bits_of(block: &[u8; 64]) -> u64 {
    let vectors: [i8x16; 4] = cast(*block);
    !vectors.iter().rfold(0, |bits, vector| bits << 16 | u64::from(vector.simd_eq(i8x16::ZERO).to_bitmask()))
}

pub(crate) fn count(flags: &[u8]) -> usize {
    let (blocks, rest) = flags.as_chunks();
    let in_blocks: usize = blocks.iter().map(|block| bits_of(block).count_ones() as usize).sum();
    in_blocks + rest.iter().filter(|&&flag| flag != 0).count()
}

/// The first flag that `is_set`, or is not, among those that fill blocks of 64.
pub(crate) fn first_in_blocks(flags: &[u8], is_set: bool) -> Option<usize> {
    flags.as_chunks().0.iter().enumerate().find_map(|(number, block)| {
        let bits = if is_set { bits_of(block) } else { !bits_of(block) };
        (bits != 0).then(|| 64 * number + bits.trailing_zeros() as usize)
    })
}

/// Fills `found`, which has [`count`] elements, with the numbers of the flags that are set, counted from `first`.
pub(crate) fn list(flags: &[u8], first: i32, found: &mut [i32]) {
    let number = |flag: usize| first.wrapping_add(flag as i32);
    sift(flags, found, number, |flag, bits| cast(i32x4::from_array(SET_BITS[bits]) + i32x4::splat(number(flag))));
}

/// The same with the `values` beside those flags.
#[inline(never)]
pub(crate) fn pack<T: Pod>(flags: &[u8], values: &[T], found: &mut [T]) {
    assert!(flags.len() <= values.len());
    let packings = &const { packings(size_of::<T>()) };
    // SAFETY, for both: `sift` asks only for flags that exist, and for a vector only where as many follow.
    let packed = |flag: usize, bits: usize| {
        swizzle(unsafe { u8x16::read(values.as_ptr().add(flag).cast()) }, cast(packings[bits]))
    };
    sift(flags, found, |flag| unsafe { *values.get_unchecked(flag) }, packed);
}

/// Fills `found` with what `one` gives for each flag that is set.
///
/// Where those are many, `some` gives it for four flags, or as many as fill a vector, from the first and their bits.
#[inline(always)]
fn sift<T: Pod>(flags: &[u8], found: &mut [T], one: impl Fn(usize) -> T, some: impl Fn(usize, usize) -> u8x16) {
    let ((blocks, rest), step) = (flags.as_chunks(), 4.min(16 / size_of::<T>()));
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let (mut filled, mut first) = (0, 0);
    for block in blocks.iter().chain([&last]) {
        let mut bits = bits_of(block);
        if bits.count_ones() > SPARSE && (found.len() - filled).min(flags.len() - first) >= 64 + 16 {
            // Each store writes a vector, and the next one overwrites what was not wanted of it.
            for shift in (0..64).step_by(4 * step) {
                written_out!(for part in ..4 => {
                    let few = bits as usize >> (part * step) & ((1 << step) - 1);
                    // SAFETY: there is room for a block and a vector more.
                    unsafe { some(first + shift + part * step, few).write(found.as_mut_ptr().add(filled).cast()) };
                    filled += few.count_ones() as usize;
                });
                bits >>= 4 * step;
            }
        }
        while bits != 0 {
            found[filled] = one(first + bits.trailing_zeros() as usize);
            filled += 1;
            bits &= bits - 1;
        }
        first += 64;
    }
}

/// Fills `rows` with the coordinates in `shape`, of two axes or more, of `flat` indices, which are below 2³¹.
pub(crate) fn unravel(flat: &[u32], shape: &[usize], rows: &mut [u32]) {
    let (rank, mut rest) = (shape.len(), (flat.as_ptr(), 1));
    assert!(rows.len() <= flat.len() * rank);
    let (count, rows) = (rows.len() / rank, rows.as_mut_ptr());
    for axis in (1..rank).rev() {
        // Granlund and Montgomery's exact quotient by a product.
        let (extent, shift) = (shape[axis] as u32, 31 + shape[axis].next_power_of_two().ilog2());
        let reciprocal = (1_u64 << shift).div_ceil(extent.into());
        for row in 0..count {
            // SAFETY: there are `count` rows and as many indices. What is left of each stands first in its row.
            unsafe {
                let index = *rest.0.add(row * rest.1);
                let quotient = ((u64::from(index) * reciprocal) >> shift) as u32;
                (*rows.add(row * rank), *rows.add(row * rank + axis)) = (quotient, index - quotient * extent);
            }
        }
        rest = (rows.cast_const(), rank);
    }
}

#[cfg(test)]
mod tests {
    use super::unravel;
    use crate::testing::test;

    #[test]
    fn the_greatest_indices_unravel_exactly() {
        let greatest = i32::MAX as u32;
        for extent in [1, 2, 3, 7, 641, 65_535, 65_537, (1 << 30) + 1, greatest] {
            let flat = [0, extent - 1, extent, greatest - greatest % extent - 1, greatest - 1];
            let mut rows = [0; 10];
            unravel(&flat, &[greatest.div_ceil(extent) as usize, extent as usize], &mut rows);
            assert_eq!(rows, flat.map(|index| [index / extent, index % extent]).as_flattened());
        }
    }
}
