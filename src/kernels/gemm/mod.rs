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
mod streamed;
mod tiled;
mod tiny;
mod unpacked;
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

/// About the cycles that the paths which pack or stage take to set up a member of a batch, and half as many to start.
const SET_UP_CYCLES: f32 = 450.0;
/// A member that takes longer may have sums that need passes, or be worth sharing between threads.
const MOST_TINY_CYCLES: f32 = 5000.0;
/// The work of a cycle, in the units of [`crate::parallel::threads_for`].
const CYCLE_WORK: u64 = 12;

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
    if is_float && narrow::suits(&batch.first) {
        narrow::run(&batch);
        return Ok(());
    }
    let (in_place, in_lanes) = (tiny::cycles(&batch), abreast::cycles(&batch));
    let quickest = in_place.min(in_lanes);
    if a.columns == 0 || is_float && (quickest < SET_UP_CYCLES || quickest < cycles_with_set_up(&batch)) {
        if in_lanes < in_place {
            return abreast::run(&batch);
        }
        tiny::run(&batch);
        return Ok(());
    }
    if is_float && c.rows > 1 && unpacked::suits(&batch.first) {
        unpacked::run(&batch);
        return Ok(());
    }
    if is_float && scaled::suits(&batch.first) {
        return scaled::run(&batch);
    }
    if is_float && c.rows > 1 && a.column_stride != 1 && a.row_stride == 1 && scaled::suits(&batch.first.transposed()) {
        batch.transpose();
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

/// About the cycles that a member takes on the paths that pack or stage it, up to [`MOST_TINY_CYCLES`].
fn cycles_with_set_up<T: Factor>(batch: &Batch<'_, T>) -> f32 {
    let Product { a, c, .. } = batch.first;
    let work = if c.rows == 1 {
        0.6 * a.columns as f32 * c.columns as f32 / T::LANES as f32
    } else {
        // A panel that ends within a vector goes to `c` by way of a copy.
        let copying = if c.columns.is_multiple_of(T::LANES) { 0.0 } else { 200.0 + 8.0 * c.rows as f32 };
        (tiled::cost(&batch.first) + copying).min(tiled::cost(&batch.first.transposed()))
    };
    (SET_UP_CYCLES * (1.0 + 0.5 / batch.len() as f32) + work).min(MOST_TINY_CYCLES)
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
