//! Matrix products, and the same loops for any other fold of rows with columns.
//!
//! Which path runs, and the order of each sum, depend on shapes and strides alone.

mod abreast;
mod deep;
mod factor;
mod matrix;
mod micro;
mod narrow;
mod product;
mod scaled;
mod scratch;
mod shallow;
mod tiled;
mod tiny;
mod vector;

use std::ops::Range;

pub(crate) use factor::Factor;
pub(crate) use matrix::Matrix;
use micro::IntegerDot;
pub(crate) use micro::{Dot, Fold, Kernels, fold_pair, tail};
pub(crate) use product::{Batch, BatchAxis, Finish, Product, Sums};
pub(crate) use scratch::Scratch;
pub(crate) use tiled::PASS_DEPTH;

use crate::error::Result;

/// The most multiplications for which plain loops beat the set-up of another path, in a batch and alone.
const TINY_STEPS: [u64; 2] = [64, 256];
/// The least that a member of a batch takes on the paths that set each one up, in the same steps.
const SET_UP_STEPS: u64 = 150;

/// What the bits of the elements are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Elements {
    Floats,
    /// A product of integers has no bias.
    Integers,
}

impl Elements {
    fn kernels<'a, T: Factor>(self) -> &'a Kernels<T> {
        if self == Self::Floats {
            &const { Kernels { is_float_product: true, ..Kernels::of::<Dot>() } }
        } else {
            &const { Kernels::of::<IntegerDot>() }
        }
    }
}

/// Computes every product of `batch`. An error means that scratch was refused, and nothing is written.
pub(crate) fn multiply<T: Factor>(mut batch: Batch<'_, T>, elements: Elements) -> Result<()> {
    let c = batch.first.c;
    assert!(elements == Elements::Floats || batch.first.bias.is_none());
    if batch.len() == 0 || c.rows == 0 || c.columns == 0 {
        return Ok(());
    }
    if c.columns == 1 {
        batch.transpose();
    }
    match deep::parts(&batch) {
        1 => dispatch(batch, elements),
        parts => deep::run(&batch, parts, elements),
    }
}

fn dispatch<T: Factor>(mut batch: Batch<'_, T>, elements: Elements) -> Result<()> {
    let (Product { a, c, .. }, is_float) = (batch.first, elements == Elements::Floats);
    let tiny_steps = tiny::steps(&batch.first);
    let is_tiny = is_float && tiny_steps <= TINY_STEPS[usize::from(batch.axes.is_empty())];
    if is_float && abreast::beats(&batch, if is_tiny { tiny_steps } else { SET_UP_STEPS }) {
        return abreast::run(&batch);
    }
    if a.columns == 0 || is_tiny {
        tiny::run(&batch);
        return Ok(());
    }
    if is_float && narrow::suits(&batch.first) {
        narrow::run(&batch);
        return Ok(());
    }
    if is_float && scaled::suits(&batch.first) {
        return scaled::run(&batch);
    }
    if c.rows == 1 || vector::beats_tiles(&batch.first) {
        return vector::run(&batch, elements.kernels(), None);
    }
    if folds_faster_transposed(&batch.first) {
        batch.transpose();
    }
    tiled::run(&batch, elements.kernels(), None)
}

/// Whether [`fold`] is quicker on the transpose of `product`.
#[inline(never)]
pub(crate) fn folds_faster_transposed<T: Factor>(product: &Product<'_, T>) -> bool {
    let c = product.c;
    c.rows != 1 && (c.columns == 1 || tiled::cost(&product.transposed()) < tiled::cost(product))
}

/// Folds each row of `a` with each column of `b`, and lets `finish` turn the sums into results.
/// No matrix of `batch` is empty.
pub(crate) fn fold<T: Factor>(batch: &Batch<'_, T>, kernels: &Kernels<T>, finish: Finish<'_, T>) -> Result<()> {
    let run = if batch.first.c.rows == 1 { vector::run } else { tiled::run };
    run(batch, kernels, Some(finish))
}

/// The piece with this index, when `0..total` is cut into pieces of `len`.
#[inline]
fn piece(index: usize, len: usize, total: usize) -> Range<usize> {
    index * len..total.min((index + 1) * len)
}
