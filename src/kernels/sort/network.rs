//! Many short rows at once: each takes a lane, and Batcher's merge exchange sorts all lanes with no branch on the data.

use super::Key;
use crate::kernels::strided::{self, Extent};

/// The rows that go through the network together.
const WIDTH: usize = 16;
/// With fewer rows than this, too many lanes are idle.
const FEWEST: usize = 6;

/// The spare keys that [`sort_rows`] needs, if it is the best way to sort `rows` rows of `len` keys.
pub(crate) fn network_spare<K: Key>(rows: usize, len: usize) -> Option<usize> {
    (rows >= FEWEST && len <= 128 * K::LANES).then_some(WIDTH * len)
}

/// Sorts each row of `len` keys in place.
#[inline(never)]
pub(crate) fn sort_rows<K: Key>(keys: &mut [K], len: usize, spare: &mut [K]) {
    let (columns, size) = (spare[..WIDTH * len].as_chunks_mut::<WIDTH>().0, size_of::<K>() as isize);
    for group in keys.chunks_mut(WIDTH * len) {
        let rows = group.len() / len;
        if rows < WIDTH {
            columns.fill([K::MAX; WIDTH]);
        }
        let across = Extent { len: rows, target: size, source: len as isize * size };
        let along = Extent { len, target: WIDTH as isize * size, source: size };
        let mut back = [across, along].map(Extent::reversed);
        // SAFETY: the extents span `group`, and as many lanes of `columns` as it has rows.
        unsafe {
            strided::copy(size_of::<K>(), columns.as_mut_ptr().cast(), group.as_ptr().cast(), &mut [along, across])
        };
        sort_lanes(columns);
        // SAFETY: as above.
        unsafe { strided::copy(size_of::<K>(), group.as_mut_ptr().cast(), columns.as_ptr().cast(), &mut back) };
    }
}

/// Writes the indices that sort each row of `len` keys; equal keys keep their order. `packed` is as long as `keys`.
pub(crate) fn argsort_rows(keys: &[i32], len: usize, packed: &mut [i64], spare: &mut [i64], indices: &mut [i32]) {
    let packed = &mut packed[..keys.len()];
    for (packed, keys) in packed.chunks_mut(len).zip(keys.chunks(len)) {
        packed.iter_mut().zip(keys).zip(0..).for_each(|((packed, &key), index)| *packed = i64::from(key) << 32 | index);
    }
    sort_rows(packed, len, spare);
    indices.iter_mut().zip(&*packed).for_each(|(index, &packed)| *index = packed as i32);
}

fn sort_lanes<K: Key>(columns: &mut [[K; WIDTH]]) {
    let top = columns.len().next_power_of_two() / 2;
    let halvings = |from: usize| std::iter::successors(Some(from), |bit| Some(bit / 2));
    for bit in halvings(top).take_while(|&bit| bit > 0) {
        exchange(columns, bit, 0, bit);
        halvings(top).take_while(|&span| span > bit).for_each(|span| exchange(columns, bit, bit, span - bit));
    }
}

/// Orders each column whose index has `bit` as in `wanted` with the one `distance` further on.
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
