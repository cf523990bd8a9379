//! The few least keys of many short rows. Each row has a lane, in which its best so far stay in order.

use bytemuck::Zeroable;

use super::Key;
use crate::simd::{Vector, unrolled, written_out};

/// The most keys that are kept of a row.
const MOST_PLACES: usize = 12;

/// Whether [`least_of_rows`] is the quickest way to the `k` least of `len` keys.
pub(crate) fn suits_podium<K: Key>(len: usize, k: usize) -> bool {
    // It takes a step for each key and place. To narrow a row to candidates costs about as much as these.
    k <= MOST_PLACES && len <= (130 + 20 * k) * K::LANES / (k + 1)
}

/// Sets each `k` of `indices` to the places of the least keys of a row of `len`, least first. Equal keys keep their order.
#[inline(never)]
pub(crate) fn least_of_rows<K: Key>(keys: &[K], len: usize, k: usize, indices: &mut [i32]) {
    let rows = keys.len() / len;
    assert!((1..=len.min(MOST_PLACES)).contains(&k) && indices.len() >= rows * k);
    let (mut podium, one) = ([[K::Vector::zeroed(); 2]; MOST_PLACES], K::truncate(1).splat());
    for first in (0..rows).step_by(K::LANES) {
        // The last row stands in for any that are missing.
        let members: [usize; 4] = unrolled(|lane| (first + lane).min(rows - 1));
        let (lines, mut index): ([_; 4], _) =
            (unrolled(|lane| keys[members[lane] * len..].as_ptr()), Zeroable::zeroed());
        for column in 0..len {
            // SAFETY: each line has `len` keys.
            let key = K::load(&unrolled::<K, 4>(|lane| unsafe { *lines[lane].add(column) }));
            let mut carried = [key, index];
            for place in &mut podium[..k.min(column)] {
                // From the first key that the new one beats, each takes the place of the next.
                let yields = key.less(place[0]);
                let changes: [_; 2] = unrolled(|part| (place[part] ^ carried[part]) & yields);
                *place = unrolled(|part| place[part] ^ changes[part]);
                carried = unrolled(|part| carried[part] ^ changes[part]);
            }
            if column < k {
                podium[column] = carried;
            }
            index = index + one;
        }
        for (place, &[_, found]) in podium[..k].iter().enumerate() {
            written_out!(for lane in ..K::LANES => { indices[members[lane] * k + place] = found.lane(lane).into() as i32 });
        }
    }
}
