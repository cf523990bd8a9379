//! Runs of equal elements.

use super::kernel::splat;
use super::strided::copy_bytes;
use crate::simd::u8x16;

const PIECE: usize = 32;

/// Fills `target` with each of `values`, which have `size` bytes, as often as its count says.
///
/// # Safety
/// There is an aligned value for each count. No count is negative, and together they fill `target`.
pub(crate) unsafe fn repeat(size: usize, values: *const u8, counts: &[i64], target: &mut [u8]) {
    let (mut done, mut at, len, target) = (0, 0, target.len(), target.as_mut_ptr());
    // SAFETY: the caller's, and no piece passes `len`.
    unsafe {
        // A short run takes one piece whatever its length, and the next run overwrites what was too much.
        while let Some(end) = counts.get(done).map(|&count| at + count as usize * size).filter(|end| len - end >= PIECE)
        {
            let piece = [splat(values.add(done * size), size); PIECE / 16];
            loop {
                target.add(at).cast::<[u8x16; PIECE / 16]>().write_unaligned(piece);
                at += PIECE;
                if at >= end {
                    break;
                }
            }
            (done, at) = (done + 1, end);
        }
        for (index, &count) in counts.iter().enumerate().skip(done) {
            let (piece, end) = ([splat(values.add(index * size), size); PIECE / 16], at + count as usize * size);
            while at < end {
                copy_bytes(target.add(at), piece.as_ptr().cast(), PIECE.min(end - at));
                at += PIECE;
            }
            at = end;
        }
    }
}
