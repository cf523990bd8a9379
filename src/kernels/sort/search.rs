//! Binary searches that advance together, so that their loads overlap.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Coding, Key};
use crate::buffer::try_filled;
use crate::dtype::with_width;
use crate::error::Result;
use crate::parallel;

/// The searches that advance together.
const BATCH: usize = 256;
/// The work of one step of one search, in the units of [`parallel::threads_for`].
const STEP_COST: u64 = 40;

/// Counts the elements of `sorted` that are below each of `values`, or with `inclusive` those not above it.
pub(crate) fn search<K: Key>(
    coding: Coding,
    sorted: &[u8],
    values: &[u8],
    inclusive: bool,
    places: &mut [i32],
) -> Result<()> {
    let len = sorted.len() / coding.itemsize();
    let steps = places.len() as u64 * u64::from((len + 1).ilog2());
    let threads = parallel::threads_for(steps * STEP_COST);
    // A few searches need the keys of only the elements that they meet.
    let mut all_keys = try_filled(if steps > len as u64 { len } else { 0 }, K::MIN)?;
    coding.encode(sorted, &mut all_keys, threads);
    parallel::for_each_chunk(places, BATCH, threads, |batch, places| {
        let (mut wanted, mut met, mut probes) = ([K::MIN; BATCH], [K::MIN; BATCH], [0_u64; BATCH]);
        let (wanted, met, probes) =
            (&mut wanted[..places.len()], &mut met[..places.len()], cast_slice_mut(&mut probes));
        coding.encode_run(&values[batch * BATCH * coding.itemsize()..], wanted);
        places.fill(0);
        // Each answer is one of the `choices` places from its own in `places` on.
        let mut choices = len + 1;
        while let half @ 1.. = choices / 2 {
            let step = |key: K, wanted: K| half as i32 & -i32::from((key < wanted) | (key == wanted) & inclusive);
            if let Some(keys @ [_, ..]) = all_keys.get(half - 1..) {
                for (place, &wanted) in places.iter_mut().zip(&*wanted) {
                    *place += step(keys[*place as usize], wanted);
                }
            } else {
                with_width!(coding.itemsize(), T => {
                    gather::<T>(&cast_slice(sorted)[half - 1..], places, cast_slice_mut::<u8, T>(probes))
                });
                coding.encode_run(probes, met);
                for (index, place) in places.iter_mut().enumerate() {
                    *place += step(met[index], wanted[index]);
                }
            }
            choices -= half;
        }
    });
    Ok(())
}

#[inline(never)]
pub(crate) fn gather<T: Pod>(source: &[T], places: &[i32], target: &mut [T]) {
    target.iter_mut().zip(places).for_each(|(target, &place)| *target = source[place as usize]);
}
