//! Binary searches that advance together, so that their loads overlap.

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::{Coding, Key};
use crate::buffer::try_filled;
use crate::dtype::with_width;
use crate::error::Result;
use crate::kernels::indexed::gather;
use crate::parallel;
use crate::simd::{i32x4, unrolled};

/// The searches that advance together.
const BATCH: usize = 256;
/// The work of one step of one search, in the units of [`parallel::threads_for`].
const STEP_COST: u64 = 20;

/// Elements in rising order, to be searched.
pub(crate) struct Sorted<'a, K> {
    coding: Coding,
    elements: &'a [u8],
    /// Empty for a few searches, which need the keys of only the elements that they meet.
    keys: Vec<K>,
    pub(crate) threads: usize,
}

impl<'a, K: Key> Sorted<'a, K> {
    /// Prepares for so many `searches`.
    pub(crate) fn new(coding: Coding, elements: &'a [u8], searches: usize) -> Result<Self> {
        let len = elements.len() / coding.itemsize();
        let steps = searches as u64 * u64::from((len + 1).ilog2());
        let threads = parallel::threads_for(steps * STEP_COST);
        let mut keys = try_filled(if steps > len as u64 / 2 { len } else { 0 }, K::MIN)?;
        coding.encode(elements, &mut keys, threads);
        Ok(Self { coding, elements, keys, threads })
    }

    /// Counts the elements that are below each of `values`, or with `inclusive` those not above it.
    pub(crate) fn search(&self, values: &[u8], inclusive: bool, places: &mut [u32], threads: usize) {
        parallel::for_each_chunk(places, BATCH, threads, |batch, places| {
            let (mut wanted, mut found) = ([K::MIN; BATCH], [0; BATCH]);
            self.coding.encode_run(&values[batch * BATCH * self.coding.itemsize()..], &mut wanted[..places.len()]);
            self.search_batch(&wanted, inclusive, &mut found[..places.len().next_multiple_of(4)]);
            places.copy_from_slice(&found[..places.len()]);
        });
    }

    /// `places` start at 0, and are whole vectors.
    fn search_batch(&self, wanted: &[K; BATCH], inclusive: bool, places: &mut [u32]) {
        let (size, mut met, mut probes) = (self.coding.itemsize(), [K::MIN; BATCH], [0_u64; BATCH]);
        // Each answer is one of the `choices` places from its own in `places` on.
        let mut choices = self.elements.len() / size + 1;
        while let half @ 1.. = choices / 2 {
            // SAFETY, for both: `half - 1` past a place is an element, as the last choice is at most their number.
            if let Some(keys @ [_, ..]) = self.keys.get(half - 1..) {
                advance(places, wanted, inclusive, half, |_, place| unsafe { *keys.get_unchecked(place as usize) });
            } else {
                let probes = &mut cast_slice_mut::<u64, u8>(&mut probes)[..places.len() * size];
                with_width!(size, T => unsafe {
                    gather::<T>(cast_slice::<u8, T>(self.elements)[half - 1..].as_ptr(), places, cast_slice_mut(probes))
                });
                self.coding.encode_run(probes, &mut met[..places.len()]);
                advance(places, wanted, inclusive, half, |search, _| met[search % BATCH]);
            }
            choices -= half;
        }
    }
}

/// Adds `half` to each place whose key comes before the wanted one.
#[inline(always)]
fn advance<K: Key>(places: &mut [u32], wanted: &[K], inclusive: bool, half: usize, key_at: impl Fn(usize, u32) -> K) {
    let (half, flip) = (i32x4::splat(half as i32), i32x4::splat(-i32::from(inclusive)));
    for (four, (places, &wanted)) in places.as_chunks_mut::<4>().0.iter_mut().zip(wanted.as_chunks().0).enumerate() {
        let met = unrolled(|lane| key_at(4 * four + lane, places[lane]));
        let passes = if inclusive { K::each_below(wanted, met) } else { K::each_below(met, wanted) } ^ flip;
        *places = cast(cast::<_, i32x4>(*places) + (passes & half));
    }
}
