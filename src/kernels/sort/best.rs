//! Narrows a run to a few candidates for its `k` least keys, in two vector passes.
//!
//! Deal the keys into groups and take the least of each. The `k`-th of those is a bound that at least `k` keys
//! meet and, with several groups for each wanted key, few more.

use super::{Key, Sorter};

/// How many groups [`gather_best`] deals `len` keys into.
pub(super) fn group_count(len: usize, k: usize) -> usize {
    k.saturating_mul(3).max(16).next_multiple_of(16).min(len)
}

/// Moves candidates, in order, to the front of `keys`, and their indices to `indices`. Returns how many there are.
///
/// `k` is from 1 to the number of keys, and `spare` holds twice [`group_count`].
pub(crate) fn gather_best<K: Key>(
    sorter: &mut Sorter<'_>,
    keys: &mut [K],
    k: usize,
    spare: &mut [K],
    indices: &mut [i32],
) -> usize {
    const BLOCK: usize = 16;
    let groups = group_count(keys.len(), k);
    let (least, spare) = spare[..2 * groups].split_at_mut(groups);
    least.fill(K::MAX);
    for hand in keys.chunks(groups) {
        let (blocks, rest) = hand.as_chunks::<BLOCK>();
        for (least, block) in least.as_chunks_mut::<BLOCK>().0.iter_mut().zip(blocks) {
            *least = std::array::from_fn(|lane| least[lane].min(block[lane]));
        }
        least[hand.len() - rest.len()..].iter_mut().zip(rest).for_each(|(least, &key)| *least = key.min(*least));
    }
    let mut bound = [K::MAX];
    sorter.select(least, spare, &[k as u32 - 1], &mut bound);

    let ([mut bound], mut count) = (bound, 0);
    let mut ties_wanted = true;
    for start in (0..keys.len()).step_by(BLOCK) {
        let mut hits = match keys[start..].first_chunk::<BLOCK>() {
            Some(block) => K::not_above(block, bound),
            None => keys[start..].iter().rev().fold(0, |hits, &key| hits << 1 | u32::from(key <= bound)),
        };
        while hits != 0 {
            let index = start + hits.trailing_zeros() as usize;
            (keys[count], indices[count]) = (keys[index], index as i32);
            count += 1;
            hits &= hits - 1;
        }
        // With `k` candidates in hand, a later key that only equals the bound loses to them all.
        if ties_wanted && count >= k {
            if bound == K::MIN {
                break;
            }
            (bound, ties_wanted) = (K::truncate(bound.into() - 1), false);
        }
    }
    count
}
