//! Binary searches that advance together, so that their loads overlap and their comparisons fill vectors.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Coding, Key};
use crate::dtype::with_width;

/// The most values that [`search`] takes.
pub(crate) const SEARCH_BATCH: usize = 256;

/// Counts the elements of `sorted` that are below each of `values`, or with `inclusive` those not above it.
pub(crate) fn search<K: Key>(coding: Coding, sorted: &[u8], values: &[u8], inclusive: bool, places: &mut [i32]) {
    let (mut wanted, mut keys) = ([K::MIN; SEARCH_BATCH], [K::MIN; SEARCH_BATCH]);
    let (wanted, keys, mut probes) = (&mut wanted[..places.len()], &mut keys[..places.len()], [0_u64; SEARCH_BATCH]);
    let probes: &mut [u8] = cast_slice_mut(&mut probes);
    coding.encode_run(values, wanted);
    places.fill(0);
    // Each answer is one of the `choices` places from its own in `places` on.
    let mut choices = sorted.len() / coding.itemsize() + 1;
    while choices > 1 {
        let half = choices / 2;
        with_width!(coding.itemsize(), T => gather::<T>(&cast_slice(sorted)[half - 1..], places, cast_slice_mut(probes)));
        coding.encode_run(probes, keys);
        for ((place, &key), &wanted) in places.iter_mut().zip(&*keys).zip(&*wanted) {
            *place += half as i32 & -i32::from((key < wanted) | (key == wanted) & inclusive);
        }
        choices -= half;
    }
}

#[inline(never)]
pub(crate) fn gather<T: Pod>(source: &[T], places: &[i32], target: &mut [T]) {
    target.iter_mut().zip(places).for_each(|(target, &place)| *target = source[place as usize]);
}
