//! Operations on whole lines: networks, order, counts and running totals.

use super::calls;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::{Result, ensure, fault};
use crate::layout::Axes;
use crate::ops::{Bins, Operand, Output, Reduce, Side};
use crate::wasm::argument::arguments;

arguments! {
    Side => |reader| reader.word(&[("left", Side::Left), ("right", Side::Right)]);
}

fn given(operand: Option<Operand>) -> Operand {
    operand.unwrap_or(Operand::NONE)
}

fn reduce(axes: Axes, keepdims: Option<bool>, dtype: Option<DType>, out: Option<&NDArray>) -> Reduce<'_> {
    Reduce { axes, keepdims: keepdims.unwrap_or(false), dtype, out, ..Reduce::ALL }
}

fn sorted_by(a: NDArray, sorter: Option<NDArray>) -> Result<NDArray> {
    let Some(sorter) = sorter else { return Ok(a) };
    ensure!(sorter.shape() == a.shape(), Shape, "sorter has shape {:?}, and the array {:?}", sorter.shape(), a.shape());
    a.take(sorter, None)
}

fn bins_of(count: Option<usize>, edges: Option<NDArray>, range: Option<Vec<f64>>) -> Result<Bins> {
    let range = match range.as_deref() {
        None => None,
        Some(&[low, high]) => Some((low, high)),
        Some(_) => return Err(fault!(Argument, "range must be [low, high]")),
    };
    Ok(edges.map_or(Bins::Even(count.unwrap_or(10), range), Bins::Edges))
}

calls! {
    "softmax" => |out: Option<NDArray>, a: NDArray, axis: Option<isize>, dtype: Option<DType>| {
        a.softmax(axis.unwrap_or(-1), Output { dtype, out: out.as_ref() })
    };
    "logSoftmax" => |out: Option<NDArray>, a: NDArray, axis: Option<isize>, dtype: Option<DType>| {
        a.log_softmax(axis.unwrap_or(-1), Output { dtype, out: out.as_ref() })
    };
    "layerNorm" => |
        out: Option<NDArray>, x: NDArray, scale: Option<Operand>, bias: Option<Operand>, eps: Option<f64>,
        dtype: Option<DType>
    | x.layer_norm(given(scale), given(bias), eps.unwrap_or(1e-5), Output { dtype, out: out.as_ref() });
    "sort" => |a: NDArray, axis: Option<isize>| a.sort(axis);
    "argsort" => |a: NDArray, axis: Option<isize>| a.argsort(axis);
    "topk" => |a: NDArray, k: usize, axis: Option<isize>, largest: Option<bool>| {
        a.topk(k, axis.unwrap_or(-1), largest.unwrap_or(true))
    };
    "searchsorted" => |a: NDArray, values: Operand, side: Option<Side>, sorter: Option<NDArray>| {
        sorted_by(a, sorter).and_then(|a| a.searchsorted(values, side.unwrap_or_default()))
    };
    "unique" => |a: NDArray| a.unique();
    "uniqueCounts" => |a: NDArray| a.unique_counts();
    "median" => |out: Option<NDArray>, a: NDArray, axis: Axes, keepdims: Option<bool>, dtype: Option<DType>| {
        a.median(reduce(axis, keepdims, dtype, out.as_ref()))
    };
    "quantile" => |
        out: Option<NDArray>, a: NDArray, q: Operand, axis: Axes, keepdims: Option<bool>, dtype: Option<DType>
    | a.quantile(q, reduce(axis, keepdims, dtype, out.as_ref()));
    "bincount" => |a: NDArray, weights: Option<NDArray>, minlength: Option<usize>| {
        a.bincount(weights.as_ref(), minlength.unwrap_or(0))
    };
    "histogram" => |
        a: NDArray, bins: Option<usize>, edges: Option<NDArray>, range: Option<Vec<f64>>, weights: Option<NDArray>,
        density: Option<bool>
    | bins_of(bins, edges, range).and_then(|bins| a.histogram(bins, weights.as_ref(), density.unwrap_or(false)));
    "cumsum" => |out: Option<NDArray>, a: NDArray, axis: Option<isize>, dtype: Option<DType>| {
        a.cumsum(axis, Output { dtype, out: out.as_ref() })
    };
    "cumprod" => |out: Option<NDArray>, a: NDArray, axis: Option<isize>, dtype: Option<DType>| {
        a.cumprod(axis, Output { dtype, out: out.as_ref() })
    };
    "diff" => |a: NDArray, n: Option<usize>, axis: Option<isize>, prepend: Option<Operand>, append: Option<Operand>| {
        a.diff(n.unwrap_or(1), axis.unwrap_or(-1), given(prepend), given(append))
    };
}
