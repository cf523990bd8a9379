//! Many short rows at once: each takes a lane, and Batcher's merge exchange sorts all lanes with no branch on the data.

use bytemuck::cast;

use super::{Key, Sorter};
use crate::kernels::strided::{self, Extent};
use crate::simd::{Vector, even_lanes, i32x4};

/// The rows that one step of the network takes.
const WIDTH: usize = 16;
/// Shorter rows go through it in greater numbers, up to this many keys, to repay the start of each pass.
const GROUP_KEYS: usize = 2048;
/// With fewer rows than this, too many lanes are idle.
const FEWEST: usize = 6;

/// The longest rows of floats that it sorts, when they fill its lanes. Their keys are spread too unevenly for a radix.
const LONGEST_OF_FLOATS: usize = 2048;

/// The keys in a group that fills the network, if each of so many `threads` gets one from `rows` rows of `len` floats.
pub(crate) fn full_group(rows: usize, len: usize, threads: usize) -> Option<usize> {
    (len <= LONGEST_OF_FLOATS && rows >= WIDTH * threads).then_some(WIDTH * len)
}

/// The spare keys that [`sort_rows`] needs, if it is the best way to sort `rows` rows of `len` keys.
pub(crate) fn network_spare<K: Key>(rows: usize, len: usize, are_floats: bool) -> Option<usize> {
    let longest = if are_floats && rows >= 3 * WIDTH / 4 { LONGEST_OF_FLOATS } else { 128 * K::LANES };
    (rows >= FEWEST && len <= longest).then(|| WIDTH * blocks_for(rows, len) * len)
}

/// How many times [`WIDTH`] rows go through the network together: a power of two.
fn blocks_for(rows: usize, len: usize) -> usize {
    1 << (rows / WIDTH).min(GROUP_KEYS / WIDTH / len).max(1).ilog2()
}

/// Sorts each row of `len` keys in place.
#[inline(never)]
pub(crate) fn sort_rows<K: Key>(mut keys: &mut [K], len: usize, spare: &mut [K]) {
    let size = size_of::<K>() as isize;
    while !keys.is_empty() {
        let blocks = blocks_for(keys.len() / len, len);
        let (rows, columns) = ((keys.len() / len).min(WIDTH * blocks), &mut spare.as_chunks_mut().0[..blocks * len]);
        let group;
        (group, keys) = keys.split_at_mut(rows * len);
        if rows < WIDTH {
            columns.fill([K::MAX; WIDTH]);
        }
        let across = Extent { len: rows, target: size, source: len as isize * size };
        let along = Extent { len, target: (WIDTH * blocks) as isize * size, source: size };
        let mut back = [across, along].map(Extent::reversed);
        // SAFETY: the extents span `group`, and as many lanes of `columns` as it has rows.
        unsafe {
            strided::copy(size_of::<K>(), columns.as_mut_ptr().cast(), group.as_ptr().cast(), &mut [along, across])
        };
        sort_lanes(columns, blocks);
        // SAFETY: as above.
        unsafe { strided::copy(size_of::<K>(), group.as_mut_ptr().cast(), columns.as_ptr().cast(), &mut back) };
    }
}

/// Writes the indices that sort each row of `len` keys; equal keys keep their order. `packed` is as long as `keys`.
pub(crate) fn argsort_rows(keys: &[i32], len: usize, packed: &mut [i64], spare: &mut [i64], indices: &mut [i32]) {
    let (packed, indices) = (&mut packed[..keys.len()], &mut indices[..keys.len()]);
    // The first row's indices are doubled up, so that one loop packs all rows.
    indices[..len].iter_mut().zip(0..).for_each(|(index, place)| *index = place);
    let mut filled = len;
    while filled < keys.len() {
        indices.copy_within(..filled.min(keys.len() - filled), filled);
        filled *= 2;
    }
    let ((keys, last_keys), (indices, last_indices)) = (keys.as_chunks::<4>(), indices.as_chunks_mut::<4>());
    let (fours, last) = packed.as_chunks_mut::<4>();
    for ((packed, &keys), &indices) in fours.iter_mut().zip(keys).zip(&*indices) {
        *packed = cast(i32x4::from(indices).interleave(keys.into()));
    }
    last.iter_mut().zip(last_keys).zip(&*last_indices).for_each(|((packed, &key), &at)| *packed = cast([at, key]));
    sort_rows(packed, len, spare);
    let (fours, last) = packed.as_chunks::<4>();
    for (indices, &packed) in indices.iter_mut().zip(fours) {
        let [low, high] = cast(packed);
        *indices = even_lanes(low, high).into();
    }
    last_indices.iter_mut().zip(last).for_each(|(index, &packed)| *index = packed as i32);
}

impl Sorter<'_> {
    /// As [`argsort_rows`], for the keys of doubles. An index takes the place of their lowest bits, and the rare row in
    /// which those decide is sorted again.
    pub(crate) fn argsort_wide_rows(
        &mut self,
        keys: &[i64],
        len: usize,
        packed: &mut [i64],
        spare: &mut [i64],
        indices: &mut [i32],
    ) {
        let (packed, lowest) = (&mut packed[..keys.len()], len.next_power_of_two() as i64 - 1);
        for (packed, keys) in packed.chunks_mut(len).zip(keys.chunks(len)) {
            packed.iter_mut().zip(keys).zip(0..).for_each(|((packed, key), index)| *packed = key & !lowest | index);
        }
        sort_rows(packed, len, spare);
        for ((packed, keys), indices) in packed.chunks(len).zip(keys.chunks(len)).zip(indices.chunks_mut(len)) {
            let (mut last, mut rises) = (i64::MIN, true);
            for (index, packed) in indices.iter_mut().zip(packed) {
                *index = (packed & lowest) as i32;
                rises &= std::mem::replace(&mut last, keys[*index as usize]) <= last;
            }
            if !rises {
                self.argsort(keys, spare, indices);
            }
        }
    }
}

/// Each column has so many `blocks`, so the low bits of an index take no part.
fn sort_lanes<K: Key>(columns: &mut [[K; WIDTH]], blocks: usize) {
    let top = columns.len().next_power_of_two() / 2;
    let halvings = |from: usize| std::iter::successors(Some(from), |bit| Some(bit / 2));
    for bit in halvings(top).take_while(|&bit| bit >= blocks) {
        exchange(columns, bit, 0, bit);
        halvings(top).take_while(|&span| span > bit).for_each(|span| exchange(columns, bit, bit, span - bit));
    }
}

/// Orders each block whose index has `bit` as in `wanted` with the one `distance` further on.
#[inline(never)]
fn exchange<K: Key>(columns: &mut [[K; WIDTH]], bit: usize, wanted: usize, distance: usize) {
    let mut index = wanted;
    while let Ok([low, high]) = columns.get_disjoint_mut([index, index + distance]) {
        for (low, high) in low.as_chunks_mut::<4>().0.iter_mut().zip(high.as_chunks_mut::<4>().0) {
            (*low, *high) = K::ordered(*low, *high);
        }
        index += 1;
        index += (index & bit) ^ wanted;
    }
}
