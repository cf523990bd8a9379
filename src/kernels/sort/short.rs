//! Short runs: a key's place is the number of keys below it. Quadratic, but in vectors and free of branches.

use super::Key;
use crate::simd::Vector;

/// The longest run for which this beats radix passes.
pub(super) const fn longest<K: Key>() -> usize {
    K::LANES * 20
}

/// Calls `put(index, place)` for each key of a short run. Equal keys keep their order.
#[inline(always)]
pub(super) fn for_each_place<K: Key>(keys: &[K], mut put: impl FnMut(usize, usize)) {
    if keys.len() <= 4 {
        for (index, &key) in keys.iter().enumerate() {
            let before = |&(other, &rival): &(usize, &K)| (rival < key) | (rival == key) & (other < index);
            put(index, keys.iter().enumerate().filter(before).count());
        }
        return;
    }
    let mut ranks = [0_u8; 128];
    count_below(keys, &mut ranks);
    let mut ties = [0_u8; 128];
    for (index, &rank) in ranks[..keys.len()].iter().enumerate() {
        let earlier = &mut ties[usize::from(rank) % 128];
        put(index, usize::from(rank + *earlier));
        *earlier += 1;
    }
}

#[inline(never)]
fn count_below<K: Key>(keys: &[K], ranks: &mut [u8; 128]) {
    const VECTORS: usize = 4;
    for first in (0..keys.len()).step_by(VECTORS * K::LANES) {
        // The last vectors step back and overlap, so nothing needs padding.
        let starts: [usize; VECTORS] = std::array::from_fn(|v| (first + v * K::LANES).min(keys.len() - K::LANES));
        let own = starts.map(|start| K::load(&keys[start..]));
        let mut counts = [K::truncate(0).splat(); VECTORS];
        for &rival in keys {
            counts = std::array::from_fn(|v| counts[v] - rival.splat().less(own[v]));
        }
        for (start, counts) in starts.into_iter().zip(counts) {
            let counts: [u8; 16] = bytemuck::cast(counts);
            for (lane, rank) in ranks[start..start + K::LANES].iter_mut().enumerate() {
                *rank = counts[lane * size_of::<K>()];
            }
        }
    }
}

#[inline(never)]
pub(super) fn sort<K: Key>(keys: &[K], sorted: &mut [K]) {
    for_each_place(keys, |index, place| sorted[place] = keys[index]);
}
