//! Random arrays. The host keeps a generator's state, which goes in with each call and comes back with its result.

use super::calls;
use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::ops::Operand;
use crate::random::{Generator, Stream};
use crate::wasm::argument::{Shape, arguments, expected};

/// The words of the state and of the increment, then the spare half of a draw, or −1.
type State = [f64; 9];

fn state_of(Generator(stream): &Generator) -> State {
    let words: [u32; 8] = bytemuck::cast([stream.state, stream.increment]);
    std::array::from_fn(|place| words.get(place).copied().or(stream.spare).map_or(-1.0, f64::from))
}

struct Bound(i128);

arguments! {
    Generator => |reader| {
        let numbers = Vec::<f64>::read(reader)?;
        let [state, increment] = bytemuck::cast(std::array::from_fn::<u32, 8, _>(|place| numbers[place] as u32));
        Ok(Generator(Stream { state, increment, spare: (numbers[8] >= 0.0).then_some(numbers[8] as u32) }))
    };
    Bound => |reader| match Scalar::read(reader) {
        Ok(Scalar::Int(value)) => Ok(Bound(value)),
        Ok(Scalar::Float(value)) if value == value.trunc() && value.abs() < 1e30 => Ok(Bound(value as i128)),
        _ => expected("an integer"),
    };
}

fn draw(mut generator: Generator, body: impl FnOnce(&mut Generator) -> Result<NDArray>) -> Result<(NDArray, State)> {
    body(&mut generator).map(|array| (array, state_of(&generator)))
}

calls! {
    "defaultRng" => |seed: NDArray| Ok(state_of(&Generator::from_words(seed.elements())));
    "random" => |generator: Generator, shape: Shape, dtype: Option<DType>| {
        draw(generator, |generator| generator.random(&shape, dtype.unwrap_or(DType::Float64)))
    };
    "uniform" => |generator: Generator, shape: Shape, low: Operand, high: Operand, dtype: Option<DType>| {
        draw(generator, |generator| generator.uniform(low, high, &shape, dtype.unwrap_or(DType::Float64)))
    };
    "normal" => |generator: Generator, shape: Shape, mean: Operand, std: Operand, dtype: Option<DType>| {
        draw(generator, |generator| generator.normal(mean, std, &shape, dtype.unwrap_or(DType::Float64)))
    };
    "integers" => |generator: Generator, shape: Shape, low: Bound, high: Bound, dtype: Option<DType>, endpoint: Option<bool>| {
        let high = high.0 + i128::from(endpoint == Some(true));
        draw(generator, |generator| generator.integers(low.0, high, &shape, dtype.unwrap_or(DType::Int32)))
    };
    "permutation" => |generator: Generator, n: usize| draw(generator, |generator| generator.permutation(n));
    "permutationOf" => |generator: Generator, a: NDArray| draw(generator, |generator| generator.permutation_of(&a));
    "choice" => |generator: Generator, size: Shape, n: usize, replace: Option<bool>, p: Option<NDArray>| {
        draw(generator, |generator| generator.choice(n, &size, replace != Some(false), p.as_ref()))
    };
    "choiceOf" => |generator: Generator, size: Shape, a: NDArray, replace: Option<bool>, p: Option<NDArray>| {
        draw(generator, |generator| generator.choice_of(&a, &size, replace != Some(false), p.as_ref()))
    };
}
