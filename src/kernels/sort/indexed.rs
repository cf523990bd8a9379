//! Stable argsort: each key is packed above its index, and the packed numbers are sorted.

use super::{CHUNK, Key, Sorter, short};
use crate::parallel;

impl Sorter<'_> {
    /// Writes the indices that sort `keys`; equal keys keep their order. `spare` holds twice as many items.
    #[inline]
    pub(crate) fn argsort<K: Key>(&mut self, keys: &[K], spare: &mut [i64], indices: &mut [i32]) {
        if keys.len() <= short::longest::<K>() {
            short::for_each_place(keys, |index, place| indices[place] = index as i32);
        } else {
            self.argsort_packed(keys, spare, indices);
        }
    }

    #[inline(never)]
    fn argsort_packed<K: Key>(&mut self, keys: &[K], spare: &mut [i64], indices: &mut [i32]) {
        let (packed, sorted) = spare[..2 * keys.len()].split_at_mut(keys.len());
        let threads = self.threads_for(keys.len());
        let (least, greatest) = self.extremes(keys);
        let index_bits = (keys.len() - 1).ilog2() + 1;
        let index_of = |packed: i64| packed as usize & ((1 << index_bits) - 1);
        let pack = |rank: u64, index: usize| (rank << index_bits | index as u64) as i64 ^ i64::MIN;
        // Wide keys leave no room for the index. Their lowest bits wait, and then decide only the ties.
        let dropped = index_bits.saturating_sub(greatest.above(least).leading_zeros());

        parallel::for_each_chunk(packed, CHUNK, threads, |chunk, packed| {
            for ((packed, key), index) in packed.iter_mut().zip(&keys[chunk * CHUNK..]).zip(chunk * CHUNK..) {
                *packed = pack(key.above(least) >> dropped, index);
            }
        });
        self.settled_bits = index_bits;
        self.sort(packed, sorted);
        if dropped > 0 {
            for ties in sorted.chunk_by_mut(|a, b| (a ^ b) >> index_bits == 0).filter(|ties| ties.len() > 1) {
                for (packed, index) in packed.iter_mut().zip(ties.iter().copied().map(index_of)) {
                    *packed = pack(keys[index].above(least) & ((1 << dropped) - 1), index);
                }
                self.sort(&mut packed[..ties.len()], ties);
            }
        }
        self.settled_bits = 0;
        parallel::for_each_chunk(indices, CHUNK, threads, |chunk, indices| {
            indices.iter_mut().zip(&sorted[chunk * CHUNK..]).for_each(|(index, &at)| *index = index_of(at) as i32);
        });
    }
}
