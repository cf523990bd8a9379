//! Permutations and samples of the numbers below a count.

use super::stream::Stream;
use super::{Generator, fractions, integers};
use crate::array::NDArray;
use crate::buffer::try_filled;
use crate::dtype::DType;
use crate::error::{Result, ensure, named};
use crate::layout::{MAX_SIZE, Order, checked_size};
use crate::{Output, Side};

/// The swaps that are drawn before any is made, so that their loads overlap.
const SWAPS: usize = 256;

impl Generator {
    /// The numbers below `count` in a random order, as `int32`.
    pub fn permutation(&mut self, count: usize) -> Result<NDArray> {
        self.draw("permutation", &mut |stream| {
            NDArray::build(&[count], DType::Int32, |numbers: &mut [u32]| {
                numbers.iter_mut().zip(0..).for_each(|(number, value)| *number = value);
                let (mut own, mut last) = (stream.clone(), count.saturating_sub(1));
                while last > 0 {
                    // NumPy masks draws until one is small enough. The next overwrites one that is not, with no branch.
                    let (mut partners, mut kept, wanted) = ([0; SWAPS], 0, last.min(SWAPS));
                    while kept < wanted {
                        let greatest = (last - kept) as u32;
                        let drawn = own.next_u32() & (u32::MAX >> greatest.leading_zeros());
                        partners[kept] = drawn as usize;
                        kept += usize::from(drawn <= greatest);
                    }
                    for &partner in &partners[..kept] {
                        numbers.swap(last, partner);
                        last -= 1;
                    }
                }
                *stream = own;
                Ok(())
            })
        })
    }

    /// Numbers below `count`, as `int32`. Without `replace`, none comes twice.
    ///
    /// `probabilities` has one for each number, and sums to 1. By default they are all equal.
    pub fn choice(
        &mut self,
        count: usize,
        shape: &[usize],
        replace: bool,
        probabilities: Option<&NDArray>,
    ) -> Result<NDArray> {
        self.draw("choice", &mut |stream| {
            let size = checked_size(shape)?;
            ensure!(count <= MAX_SIZE, Shape, "{count} numbers are more than the limit of {MAX_SIZE}");
            ensure!(count > 0 || size == 0, Argument, "there is nothing to choose from");
            ensure!(replace || size <= count, Argument, "cannot choose {size} of {count} without replacement");
            let weights = probabilities.map(|given| checked_weights(given, count)).transpose()?;
            let chosen = match (weights, replace) {
                (None, true) => integers::draw(stream, 0, count.saturating_sub(1) as u64, shape, DType::Int32),
                (None, false) => NDArray::build(shape, DType::Int32, |chosen| distinct(stream, count, chosen)),
                (Some(weights), true) => weighted(stream, &weights, size),
                (Some(mut weights), false) => {
                    NDArray::build(shape, DType::Int32, |chosen| distinct_weighted(stream, &mut weights, chosen))
                }
            };
            chosen?.reshaped(shape, Order::C)
        })
    }

    /// The sub-arrays of `array` along its first axis, at the indices that `choose` draws below their number.
    fn pick_from(
        &mut self,
        operation: &'static str,
        array: &NDArray,
        choose: &dyn Fn(&mut Self, usize) -> Result<NDArray>,
    ) -> Result<NDArray> {
        named(operation, || {
            ensure!(array.ndim() > 0, Shape, "needs a count, or an array of at least 1 axis");
            let mut after = self.clone();
            array.take(choose(&mut after, array.shape()[0])?, Some(0)).inspect(|_| *self = after)
        })
    }

    /// A copy of `array` with its sub-arrays along the first axis in a random order.
    pub fn permutation_of(&mut self, array: &NDArray) -> Result<NDArray> {
        self.pick_from("permutation", array, &Self::permutation)
    }

    /// The sub-arrays of `array` along its first axis that [`choice`](Self::choice) picks.
    pub fn choice_of(
        &mut self,
        array: &NDArray,
        shape: &[usize],
        replace: bool,
        probabilities: Option<&NDArray>,
    ) -> Result<NDArray> {
        self.pick_from("choice", array, &|generator, count| generator.choice(count, shape, replace, probabilities))
    }
}

fn checked_weights(given: &NDArray, count: usize) -> Result<Vec<f64>> {
    ensure!(given.shape() == [count], Shape, "p has shape {:?}, but there are {count} to choose from", given.shape());
    let weights = given.to_vec::<f64>()?;
    ensure!(weights.iter().all(|&weight| weight >= 0.0), Argument, "p has a negative value or NaN");
    // The square root of the precision that the probabilities came in.
    let slack = match given.dtype() {
        DType::BFloat16 => 0.088,
        DType::Float16 => 0.031,
        DType::Float32 => 3.45e-4,
        _ => 1.49e-8,
    };
    let total = given.sum(crate::Reduce::ALL.dtype(DType::Float64))?.item()?.to_f64();
    ensure!((total - 1.0).abs() <= slack, Argument, "p does not sum to 1");
    Ok(weights)
}

/// Where `size` fractions fall among the running sums of `weights`, which are not all zero.
fn weighted(stream: &mut Stream, weights: &[f64], size: usize) -> Result<NDArray> {
    let totals = NDArray::from_slice(weights, &[weights.len()])?.cumsum(None, Output::NEW)?;
    totals.divide(totals.item_at(-1)?.to_f64())?.searchsorted(fractions(stream, &[size])?, Side::Right)
}

/// Draws as many as are missing, keeps the new ones, and takes their weight away, until there are enough.
fn distinct_weighted(stream: &mut Stream, weights: &mut [f64], chosen: &mut [u32]) -> Result<()> {
    let (possible, size) = (weights.iter().filter(|&&weight| weight > 0.0).count(), chosen.len());
    ensure!(possible >= size, Argument, "cannot choose {size} without replacement: p has {possible} above 0");
    let mut found = 0;
    while found < size {
        for &number in weighted(stream, weights, size - found)?.elements::<u32>() {
            if std::mem::take(&mut weights[number as usize]) > 0.0 {
                chosen[found] = number;
                found += 1;
            }
        }
    }
    Ok(())
}

/// Shuffles the end of all the numbers where that is cheap, and otherwise uses Floyd's method. The line is NumPy's.
fn distinct(stream: &mut Stream, count: usize, chosen: &mut [u32]) -> Result<()> {
    let first = count - chosen.len();
    if count > 10_000 && chosen.len() > count / 50 {
        let mut numbers = try_filled(count, 0)?;
        numbers.iter_mut().zip(0..).for_each(|(number, value)| *number = value);
        shuffle_from(stream, &mut numbers, first);
        chosen.copy_from_slice(&numbers[first..]);
        return Ok(());
    }
    const VACANT: u32 = u32::MAX;
    let mut seen = try_filled((2 * chosen.len()).next_power_of_two(), VACANT)?;
    let mask = seen.len() - 1;
    let mut insert = |number: u32| {
        let mut slot = (number.wrapping_mul(0x9e37_79b9).rotate_left(mask.count_ones())) as usize & mask;
        while seen[slot] != VACANT && seen[slot] != number {
            slot = (slot + 1) & mask;
        }
        std::mem::replace(&mut seen[slot], number) == VACANT
    };
    for (number, greatest) in chosen.iter_mut().zip(first as u32..) {
        *number = stream.up_to(greatest);
        if !insert(*number) {
            *number = greatest;
            insert(greatest);
        }
    }
    shuffle_from(stream, chosen, 0);
    Ok(())
}

/// Fisher and Yates's shuffle, stopped once the places from `first` on are settled.
fn shuffle_from(stream: &mut Stream, numbers: &mut [u32], first: usize) {
    (first..numbers.len()).rev().for_each(|last| numbers.swap(last, stream.up_to(last as u32) as usize));
}
