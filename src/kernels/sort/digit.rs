//! The inner loops of a radix pass.
//!
//! Digits are cut a batch at a time, in vectors. That leaves the scalar loops so few values that V8 keeps them
//! all in registers.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::Key;

pub(super) const DIGIT_BITS: u32 = 11;
const BATCH: usize = 256;
const UNROLL: usize = 8;

/// A count for each value of a digit.
pub(crate) type Table = [u32; 1 << DIGIT_BITS];

/// `bits` bits, from `shift` up, of a key's distance above `base`.
#[derive(Clone, Copy)]
pub(super) struct Digit<K> {
    pub(super) base: K,
    pub(super) shift: u32,
    pub(super) bits: u32,
}

impl<K: Key> Digit<K> {
    #[inline(always)]
    pub(super) fn of(self, key: K) -> usize {
        key.shifted(self.base, self.shift) & ((1 << self.bits) - 1)
    }

    /// Where the keys lie, in a run split on this digit, that share it with `keys[at]`.
    pub(super) fn bucket(self, keys: &[K], at: usize) -> Range<usize> {
        let own = self.of(keys[at]);
        let end = at + keys[at..].partition_point(|&key| self.of(key) == own);
        keys[..at].partition_point(|&key| self.of(key) < own)..end
    }

    #[inline(never)]
    pub(super) fn count(self, keys: &[K], table: &mut Table) {
        table[..1 << self.bits].fill(0);
        let (blocks, rest) = keys.as_chunks::<UNROLL>();
        for blocks in blocks.chunks(BATCH / UNROLL) {
            for &digits in self.cut(blocks, &mut [MaybeUninit::uninit(); _]) {
                // SAFETY: `cut` keeps digits within a table.
                digits.into_iter().for_each(|digit| unsafe { *table.get_unchecked_mut(digit as usize) += 1 });
            }
        }
        rest.iter().for_each(|&key| table[self.of(key)] += 1);
    }

    /// Moves each key to the next place of its digit.
    ///
    /// # Safety
    /// The places that `places` gives these keys lie in `target`, and nothing else uses them.
    #[inline(never)]
    pub(super) unsafe fn scatter(self, keys: &[K], places: &mut Table, target: *mut K) {
        let next = |place: &mut u32| std::mem::replace(place, *place + 1) as usize;
        let (blocks, rest) = keys.as_chunks::<UNROLL>();
        for blocks in blocks.chunks(BATCH / UNROLL) {
            for (digits, block) in self.cut(blocks, &mut [MaybeUninit::uninit(); _]).iter().zip(blocks) {
                for first in [0, 4] {
                    let digits: [u32; 4] = std::array::from_fn(|lane| digits[first + lane]);
                    // SAFETY: `cut` keeps digits within a table.
                    let places = digits.map(|digit| next(unsafe { places.get_unchecked_mut(digit as usize) }));
                    let keys: [K; 4] = std::array::from_fn(|lane| block[first + lane]);
                    // SAFETY: the caller vouches for the places.
                    (0..4).for_each(|lane| unsafe { target.add(places[lane]).write(keys[lane]) });
                }
            }
        }
        // SAFETY: as above.
        rest.iter().for_each(|&key| unsafe { target.add(next(&mut places[self.of(key)])).write(key) });
    }

    #[inline(always)]
    fn cut<'a>(
        self,
        blocks: &[[K; UNROLL]],
        room: &'a mut [MaybeUninit<[u32; UNROLL]>; BATCH / UNROLL],
    ) -> &'a [[u32; UNROLL]] {
        let (room, mask) = (&mut room[..blocks.len()], (1 << self.bits.min(DIGIT_BITS)) - 1);
        for (digits, block) in room.iter_mut().zip(blocks) {
            let of = |half: usize| K::digits(block.as_chunks().0[half], self.base, self.shift, mask);
            digits.write(bytemuck::cast([of(0), of(1)]));
        }
        // SAFETY: the loop wrote every item.
        unsafe { room.assume_init_ref() }
    }
}
