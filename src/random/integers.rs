//! Integers in a range, without bias, from the words that NumPy would spend on them.

use bytemuck::Pod;
use num_traits::AsPrimitive;

use super::attempts::{self, Outcome};
use super::stream::{Stream, multiply};
use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::Result;

/// Lemire's method: scales a word of `width` bits, at most 32, to a range, and rejects the few that would bias it.
#[derive(Clone, Copy)]
struct Scaling {
    least: u64,
    count: u64,
    width: u32,
    /// A product whose low word is below this is rejected.
    threshold: u64,
}

impl Scaling {
    /// Takes the first `words` of `bits`, and returns how many `values` that filled. They are no fewer than the words.
    #[inline(always)]
    fn spend<T: Pod>(self, mut bits: u64, words: usize, values: &mut [T]) -> usize
    where
        u64: AsPrimitive<T>,
    {
        let (mask, mut filled) = ((1 << self.width) - 1, 0);
        for _ in 0..words {
            let product = (bits & mask) * self.count;
            values[filled] = self.least.wrapping_add(product >> self.width).as_();
            filled += usize::from(product & mask >= self.threshold);
            bits >>= self.width;
        }
        filled
    }

    /// The same with half a draw. Words that find no room are dropped.
    #[inline(never)]
    fn spend_half<T: Pod>(self, stream: &mut Stream, values: &mut [T]) -> usize
    where
        u64: AsPrimitive<T>,
    {
        let mut room = [T::zeroed(); 4];
        let filled = self.spend(stream.next_u32().into(), 32 / self.width as usize, &mut room).min(values.len());
        values[..filled].copy_from_slice(&room[..filled]);
        filled
    }

    fn fill<T: Pod + Send>(self, stream: &mut Stream, values: &mut [T]) -> Result<()>
    where
        u64: AsPrimitive<T>,
    {
        if self.count == 1 || values.is_empty() {
            values.fill(self.least.as_());
            return Ok(());
        }
        let (words, head) = (64 / self.width as usize, stream.spare.map_or(0, |_| self.spend_half(stream, values)));
        let mut rest = attempts::fill(stream, &mut values[head..], words, &|stream, draws, values| {
            let (scaling, mut own, mut filled) = (self, stream.clone(), 0);
            (0..draws).for_each(|_| filled += scaling.spend(own.next_u64(), words, &mut values[filled..]));
            *stream = own;
            Outcome { values: filled, overrun: 0 }
        })?;
        while !rest.is_empty() {
            let filled = self.spend_half(stream, rest);
            rest = &mut rest[filled..];
        }
        Ok(())
    }
}

/// Integers from `least` to `greatest` more than that, as `dtype` if it has 64 bits and otherwise as `int32`.
pub(super) fn draw(stream: &mut Stream, least: u64, greatest: u64, shape: &[usize], dtype: DType) -> Result<NDArray> {
    if greatest > u32::MAX.into() {
        return NDArray::build(shape, dtype, |values| fill_wide(stream, least, greatest, values));
    }
    let (count, width) = (greatest + 1, 8 * dtype.itemsize().min(4) as u32);
    let scaling = Scaling { least, count, width, threshold: (1 << width) % count };
    match dtype.itemsize() {
        8 => NDArray::build(shape, dtype, |values: &mut [u64]| scaling.fill(stream, values)),
        _ => NDArray::build(shape, DType::Int32, |values: &mut [u32]| scaling.fill(stream, values)),
    }
}

/// [`Scaling`] for words of 64 bits.
fn fill_wide(stream: &mut Stream, least: u64, greatest: u64, values: &mut [u64]) -> Result<()> {
    let threshold = greatest.checked_add(1).map_or(0, |count| count.wrapping_neg() % count);
    let attempts = |stream: &mut Stream, draws: usize, values: &mut [u64]| {
        let (mut own, mut filled) = (stream.clone(), 0);
        for _ in 0..draws {
            let word = u128::from(own.next_u64());
            let product = multiply(word, greatest.into()) + word;
            values[filled] = least.wrapping_add((product >> 64) as u64);
            filled += usize::from(product as u64 >= threshold);
        }
        *stream = own;
        Outcome { values: filled, overrun: 0 }
    };
    attempts::fill(stream, values, 1, &attempts).map(drop)
}
