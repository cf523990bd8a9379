//! Diagonals, parts, repetition and borders.

use super::calls;
use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::dtype::DType;
use crate::error::{Result, ensure};
use crate::layout::{Dims, MAX_SIZE, Order};
use crate::ops::index::whole_numbers;
use crate::ops::{Indexing, Operand, Padding};
use crate::wasm::argument::{Shape, arguments};

/// A padding without its constants, where `None` is the constant one.
struct Mode(Option<Padding>);

arguments! {
    Indexing => |reader| reader.word(&[("xy", Indexing::Xy), ("ij", Indexing::Ij)]);
    Mode => |reader| {
        let modes = [
            ("constant", None),
            ("edge", Some(&Padding::Edge)),
            ("reflect", Some(&Padding::Reflect)),
            ("symmetric", Some(&Padding::Symmetric)),
            ("wrap", Some(&Padding::Wrap)),
        ];
        reader.word(&modes).map(|padding| Mode(padding.cloned()))
    };
}

fn pad(array: &NDArray, widths: &NDArray, mode: Option<Padding>, constants: Option<Operand>) -> Result<NDArray> {
    ensure!(mode.is_none() || constants.is_none(), Argument, "constantValues goes with mode 'constant' only");
    let widths = whole_numbers(&widths.broadcast_to(&[array.ndim(), 2])?)?;
    let widths: &[i64] = widths.elements();
    let fits = widths.iter().all(|width| (0..=MAX_SIZE as i64).contains(width));
    ensure!(fits, Argument, "a width must be an integer from 0 to {MAX_SIZE}");
    let pairs: Dims<[usize; 2]> = widths.as_chunks().0.iter().map(|pair| pair.map(|width| width as usize)).collect();
    array.pad(&pairs, &mode.unwrap_or_else(|| Padding::Constant(constants.unwrap_or(0.into()))))
}

/// One number is a count of parts, and a vector has their bounds.
fn split(array: &NDArray, sections: &NDArray, axis: isize) -> Result<Vec<NDArray>> {
    let shape = sections.shape();
    ensure!(shape.len() <= 1, Shape, "needs a count or a vector of indices, not shape {shape:?}");
    let numbers = whole_numbers(sections)?;
    let mut bounds = try_with_capacity(numbers.size())?;
    bounds
        .extend(numbers.elements::<i64>().iter().map(|&bound| bound.clamp(i32::MIN.into(), i32::MAX.into()) as isize));
    if !shape.is_empty() {
        return array.split_at(&bounds, axis);
    }
    ensure!(bounds[0] > 0, Argument, "cannot make {} parts", bounds[0]);
    array.split(bounds[0] as usize, axis)
}

calls! {
    "eye" => |n: usize, m: Option<usize>, k: Option<isize>, dtype: Option<DType>, order: Option<Order>| {
        NDArray::eye(n, m.unwrap_or(n), k.unwrap_or(0), dtype.unwrap_or(DType::Float64), order.unwrap_or_default())
    };
    "diagonal" => |a: NDArray, offset: Option<isize>, axis1: Option<isize>, axis2: Option<isize>| {
        a.diagonal(offset.unwrap_or(0), axis1.unwrap_or(0), axis2.unwrap_or(1))
    };
    "diag" => |a: NDArray, k: Option<isize>| a.diag(k.unwrap_or(0));
    "triu" => |a: NDArray, k: Option<isize>| a.triu(k.unwrap_or(0));
    "tril" => |a: NDArray, k: Option<isize>| a.tril(k.unwrap_or(0));
    "split" => |a: NDArray, sections: NDArray, axis: Option<isize>| split(&a, &sections, axis.unwrap_or(0));
    "unstack" => |a: NDArray, axis: Option<isize>| a.unstack(axis.unwrap_or(0));
    "slidingWindowView" => |a: NDArray, window: Shape, axis: Option<Dims<isize>>| {
        a.sliding_window_view(&window, axis.as_deref())
    };
    "tile" => |a: NDArray, reps: Shape| a.tile(&reps);
    "repeat" => |a: NDArray, repeats: Operand, axis: Option<isize>| a.repeat(repeats, axis);
    "roll" => |a: NDArray, shift: Dims<isize>, axis: Option<Dims<isize>>| a.roll(&shift, axis.as_deref());
    "pad" => |a: NDArray, widths: NDArray, mode: Option<Mode>, constant_values: Option<Operand>| {
        pad(&a, &widths, mode.and_then(|mode| mode.0), constant_values)
    };
    "meshgrid" => |vectors: Vec<NDArray>, indexing: Option<Indexing>, sparse: Option<bool>| {
        NDArray::meshgrid(&vectors, indexing.unwrap_or_default(), sparse.unwrap_or(false))
    };
}
