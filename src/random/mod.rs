//! Random arrays, from the stream that `numpy.random.default_rng` gives for the same seed.

mod attempts;
mod integers;
mod normal;
mod sample;
mod seed;
mod stream;
#[cfg(test)]
mod tests;

pub(crate) use stream::Stream;
use stream::{fraction_32, fraction_64};

use crate::array::NDArray;
use crate::dtype::{DType, Integer, Scalar};
use crate::error::{Result, ensure, fault, named};
use crate::layout::{Order, check_stretches};
use crate::ops::Operand;
use crate::parallel;

const CHUNK_LEN: usize = 16 * 1024;

/// A source of random arrays. A call that fails leaves it as it was. It is not for cryptography.
///
/// ```
/// use ndlane::{DType, Generator};
///
/// let values = Generator::new(42).random(&[2], DType::Float64)?;
/// assert_eq!(values.to_vec::<f64>()?, [0.7739560485559633, 0.4388784397520523]);
/// # Ok::<(), ndlane::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generator(pub(crate) Stream);

impl Generator {
    /// The generator of `seed`.
    pub fn new(seed: u64) -> Self {
        Self::from_words(&[seed as u32, (seed >> 32) as u32])
    }

    /// The generator of a seed of any length, whose least significant word is first.
    pub fn from_words(seed: &[u32]) -> Self {
        Self(Stream::new(seed::expand(seed)))
    }

    /// A generator that the host's entropy seeds.
    pub fn from_entropy() -> Result<Self> {
        named("defaultRng", || {
            let mut seed = [0; 4];
            let outcome = getrandom::fill(bytemuck::cast_slice_mut(&mut seed));
            outcome
                .map(|()| Self::from_words(&seed))
                .map_err(|_| fault!(Argument, "this host has no entropy: give a seed"))
        })
    }

    /// Draws from a copy of the stream, which replaces it only on success.
    fn draw(
        &mut self,
        operation: &'static str,
        body: &mut dyn FnMut(&mut Stream) -> Result<NDArray>,
    ) -> Result<NDArray> {
        let mut stream = self.0.clone();
        named(operation, || body(&mut stream)).inspect(|_| self.0 = stream)
    }

    /// Values from 0 up to, but without, 1, as `float32` or `float64`.
    pub fn random(&mut self, shape: &[usize], dtype: DType) -> Result<NDArray> {
        self.draw("random", &mut |stream| match dtype {
            DType::Float64 => fractions(stream, shape),
            DType::Float32 => NDArray::build(shape, dtype, |values: &mut [f32]| {
                let (first, rest) = values.split_at_mut(values.len().min(stream.spare.is_some().into()));
                let (pairs, last) = rest.as_chunks_mut();
                first.iter_mut().for_each(|value| *value = fraction_32(stream.next_u32()));
                fill_from_draws(stream, pairs, |bits| [bits as u32, (bits >> 32) as u32].map(fraction_32));
                last.iter_mut().for_each(|value| *value = fraction_32(stream.next_u32()));
                Ok(())
            }),
            _ => Err(fault!(DType, "gives float32 or float64, not {dtype}")),
        })
    }

    /// Values from `low` up to `high`, which broadcast to `shape`. They are drawn as `float64` and cast to `dtype`.
    pub fn uniform(
        &mut self,
        low: impl Into<Operand>,
        high: impl Into<Operand>,
        shape: &[usize],
        dtype: DType,
    ) -> Result<NDArray> {
        let bounds = [low.into(), high.into()];
        self.draw("uniform", &mut |stream| {
            let [low, high] = parameters(&bounds, shape, dtype)?;
            let width = high.subtract(&low)?;
            ensure!(!any(&width.isfinite()?.logical_not()?)?, Argument, "the range from low to high is not finite");
            ensure!(!any(&width.less(0)?)?, Argument, "high is below low");
            stretched(fractions(stream, shape)?, width, low, dtype)
        })
    }

    /// Normal values, whose `mean` and `std` broadcast to `shape`. They are drawn as `float64` and cast to `dtype`.
    pub fn normal(
        &mut self,
        mean: impl Into<Operand>,
        std: impl Into<Operand>,
        shape: &[usize],
        dtype: DType,
    ) -> Result<NDArray> {
        let moments = [mean.into(), std.into()];
        self.draw("normal", &mut |stream| {
            let [mean, std] = parameters(&moments, shape, dtype)?;
            ensure!(!any(&std.less(0)?)?, Argument, "std is negative");
            let ziggurat = &**normal::ZIGGURAT;
            let standard = NDArray::build(shape, DType::Float64, |values| {
                attempts::fill(stream, values, 1, &|stream, draws, room| ziggurat.attempt(stream, draws, room))
                    .map(drop)
            })?;
            stretched(standard, std, mean, dtype)
        })
    }

    /// Integers from `low` up to, but without, `high`.
    pub fn integers(&mut self, low: i128, high: i128, shape: &[usize], dtype: DType) -> Result<NDArray> {
        self.draw("integers", &mut |stream| {
            ensure!(dtype.is_integer(), DType, "gives an integer dtype, not {dtype}");
            ensure!(low < high, Argument, "there is no integer from {} up to {}", Integer(low), Integer(high));
            [low, high - 1].into_iter().try_for_each(|bound| Scalar::Int(bound).check_fits(dtype))?;
            integers::draw(stream, low as u64, (high - 1 - low) as u64, shape, dtype)?.contiguous_as(dtype, Order::C)
        })
    }
}

fn any(mask: &NDArray) -> Result<bool> {
    Ok(mask.any(..)?.item()? == Scalar::Bool(true))
}

/// The two parameters of a distribution, as `float64`.
fn parameters(given: &[Operand; 2], shape: &[usize], dtype: DType) -> Result<[NDArray; 2]> {
    ensure!(dtype.is_float(), DType, "gives a float dtype, not {dtype}");
    given.iter().try_for_each(|parameter| check_stretches(parameter.shape(), shape))?;
    Ok([given[0].to_array(DType::Float64)?, given[1].to_array(DType::Float64)?])
}

fn stretched(values: NDArray, scale: NDArray, offset: NDArray, dtype: DType) -> Result<NDArray> {
    values.muli(scale)?;
    values.addi(offset)?;
    values.contiguous_as(dtype, Order::C)
}

fn fractions(stream: &mut Stream, shape: &[usize]) -> Result<NDArray> {
    NDArray::build(shape, DType::Float64, |values| {
        fill_from_draws(stream, values, fraction_64);
        Ok(())
    })
}

/// Fills `values` with one draw each. A thread skips ahead to its chunk, so the stream is that of one thread.
fn fill_from_draws<T: Send>(stream: &mut Stream, values: &mut [T], convert: impl Fn(u64) -> T + Sync) {
    let threads = parallel::threads_for(values.len() as u64 * 64);
    parallel::for_each_chunk(values, CHUNK_LEN, threads, |chunk, values| {
        let mut skipped = stream.clone();
        skipped.skip(chunk * CHUNK_LEN);
        // A copy whose address no call has taken can stay in registers.
        let mut own = skipped.clone();
        values.iter_mut().for_each(|value| *value = convert(own.next_u64()));
    });
    stream.skip(values.len());
}
