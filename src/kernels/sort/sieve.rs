//! Narrows a long run to the few keys around some ranks, in one vector pass.
//!
//! As in Floyd and Rivest's method, a sample gives two bounds that very likely have those ranks between them.

use bytemuck::{cast, cast_slice_mut};

use super::radix::part_of;
use super::{Key, Sorter};
use crate::parallel::{self, Disjoint};
use crate::simd::{Vector, i32x4, packings, swizzle, u8x16};

/// The fewest keys that repay a sample.
pub(super) const SIFTED_FROM: usize = 4096;
/// With ranks in more places than this, one radix pass costs less than a sieve for each.
const MOST_SIEVES: usize = 5;
const PARTS: usize = 16;

static PACKINGS: [[u8; 16]; 16] = packings(size_of::<u32>());

impl Sorter<'_> {
    /// Finds the keys of as many of `ranks` as it can, from the first on, and returns how many. `keys` stay as they are.
    ///
    /// The least key has rank `first`.
    pub(super) fn sift<K: Key>(
        &mut self,
        keys: &[K],
        spare: &mut [K],
        first: usize,
        ranks: &[u32],
        found: &mut [K],
    ) -> usize {
        let len = keys.len();
        let neighbours = || ranks.chunk_by(|a, b| (b - a) as usize <= len / 256);
        if len < SIFTED_FROM || neighbours().count() > MOST_SIEVES {
            return 0;
        }
        let mut done = 0;
        for ranks in neighbours() {
            let wanted = [ranks[0], ranks[ranks.len() - 1]].map(|rank| rank as usize - first);
            let (bounds, found) = (self.likely_bounds(keys, spare, wanted), &mut found[done..done + ranks.len()]);
            let [below, kept] = self.keep_between(keys, bounds, spare);
            if wanted[0] < below || wanted[1] >= below + kept {
                break;
            } else if bounds[0] == bounds[1] {
                found.fill(bounds[0]);
            } else if kept <= len / 2 {
                let (kept, rest) = spare.split_at_mut(kept);
                self.select_from(kept, &mut rest[..kept.len()], first + below, ranks, found);
            } else {
                break;
            }
            done += ranks.len();
        }
        done
    }

    /// The keys of a sample that lie three standard deviations or more outside the two `ranks`.
    fn likely_bounds<K: Key>(&mut self, keys: &[K], spare: &mut [K], ranks: [usize; 2]) -> [K; 2] {
        let len = keys.len() as u64;
        let root = 4 << (len.ilog2() / 4);
        let (size, margin) = (root * root / 4, root * 3 / 4);
        let (sample, spare) = spare[..2 * size].split_at_mut(size);
        // Steps of the golden ratio follow no period that the keys may have.
        for (index, key) in sample.iter_mut().enumerate() {
            *key = keys[((u64::from((index as u32).wrapping_mul(0x9e37_79b9)) * len) >> 32) as usize];
        }
        let [low, high] = ranks.map(|rank| (rank as u64 * size as u64 / len) as usize);
        let (places, mut bounds) = ([low.saturating_sub(margin), (high + margin).min(size - 1)], [K::MIN; 2]);
        self.select_from(sample, spare, 0, &places.map(|place| place as u32), &mut bounds);
        [if low < margin { K::MIN } else { bounds[0] }, if high + margin >= size { K::MAX } else { bounds[1] }]
    }

    /// Copies the keys within `bounds` to the start of `kept`. Returns how many lie below, and how many within.
    fn keep_between<K: Key>(&self, keys: &[K], bounds: [K; 2], kept: &mut [K]) -> [usize; 2] {
        let (mut counts, shared) = ([[0; 2]; PARTS], Disjoint::new(kept));
        parallel::for_each_chunk(&mut counts, 1, self.threads_for(keys.len()), |part, counts| {
            let part = part_of(keys.len(), part, PARTS);
            // SAFETY: parts do not overlap, and each is claimed once.
            counts[0] = pack_between(&keys[part.clone()], bounds, unsafe { shared.part(part) });
        });
        counts.iter().enumerate().fold([0; 2], |[below, filled], (part, &[more_below, count])| {
            let start = part_of(keys.len(), part, PARTS).start;
            kept.copy_within(start..start + count, filled);
            [below + more_below, filled + count]
        })
    }
}

/// The same on one thread. Every vector is written, so that there is no branch, and the next overwrites what was not kept.
#[inline(never)]
fn pack_between<K: Key>(keys: &[K], [low, high]: [K; 2], kept: &mut [K]) -> [usize; 2] {
    let (words, (blocks, rest)) = (size_of::<K>() / 4, keys.as_chunks::<8>());
    let target: &mut [i32] = cast_slice_mut(&mut kept[..keys.len()]);
    let (mut lower, mut filled) = (i32x4::ZERO, 0);
    for block in blocks {
        for vector in 0..8 / K::LANES {
            let vector = K::load(&block[vector * K::LANES..]);
            let [is_below, is_above]: [i32x4; 2] = cast([vector.less(low.splat()), high.splat().less(vector)]);
            let bits = (is_below | is_above).to_bitmask() as usize & 15 ^ 15;
            let packed: u8x16 = swizzle(cast(vector), cast(PACKINGS[bits]));
            // SAFETY: no more words have been kept than came before this vector.
            unsafe { packed.write(target.as_mut_ptr().add(filled).cast()) };
            (lower, filled) = (lower - is_below, filled + bits.count_ones() as usize);
        }
    }
    let below = lower.to_array().iter().map(|&count| count as usize).sum::<usize>() / words;
    rest.iter().fold([below, filled / words], |[below, filled], &key| {
        kept[filled] = key;
        [below + usize::from(key < low), filled + usize::from((low..=high).contains(&key))]
    })
}
