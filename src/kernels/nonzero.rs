//! Counts, finds and lists the bytes that are not zero.

use bytemuck::cast;

use crate::simd::{i8x16, i32x4, table_of_set_lanes};

/// For each four bits, the numbers of those that are set.
static SET_BITS: [[i32; 4]; 16] = table_of_set_lanes(0, 1);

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
pub(crate) fn list(flags: &[u8], mut first: i32, found: &mut [i32]) {
    let (blocks, rest) = flags.as_chunks();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut filled = 0;
    for block in blocks.iter().chain([&last]) {
        let mut bits = bits_of(block);
        if bits.count_ones() > SPARSE && found.len() - filled >= 64 {
            // Each store writes four numbers, and the next one overwrites those that were not wanted.
            for shift in (0..64).step_by(4) {
                let four = (bits >> shift & 15) as usize;
                let numbers = i32x4::from_array(SET_BITS[four]) + i32x4::splat(first + shift);
                found[filled..filled + 4].copy_from_slice(&numbers.to_array());
                filled += four.count_ones() as usize;
            }
        } else {
            while bits != 0 {
                found[filled] = first + bits.trailing_zeros() as i32;
                filled += 1;
                bits &= bits - 1;
            }
        }
        first = first.wrapping_add(64);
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
