//! Products and distances.

use super::calls;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::kernels::distance::Metric;
use crate::layout::{Axes, Dims, MAX_RANK};
use crate::ops::{Operand, Output, Reduce};
use crate::wasm::argument::{Argument, arguments, expected};

/// The axes that `tensordot` sums over: two lists, or so many from the end of one array and the start of the other.
struct Paired([Dims<isize>; 2]);

impl Paired {
    fn innermost(count: isize) -> Self {
        Self([(-count..0).collect(), (0..count).collect()])
    }
}

arguments! {
    Metric => |reader| reader.word(&[
        ("euclidean", Metric::Euclidean),
        ("sqeuclidean", Metric::SqEuclidean),
        ("manhattan", Metric::Manhattan),
        ("chebyshev", Metric::Chebyshev),
        ("cosine", Metric::Cosine),
        ("cosineSimilarity", Metric::CosineSimilarity),
        ("dot", Metric::Dot),
        ("jaccard", Metric::Jaccard),
        ("hamming", Metric::Hamming),
    ]);
    Paired => |reader| {
        let refusal = expected("a count of axes, or two lists of axes");
        match reader.list() {
            Some(2) => Ok(Paired([Argument::read(reader)?, Argument::read(reader)?])),
            Some(_) => refusal,
            None => {
                let count = reader.whole().filter(|count| (0..=MAX_RANK as i64).contains(count));
                count.map_or(refusal, |count| Ok(Paired::innermost(count as isize)))
            }
        }
    };
}

calls! {
    "matmul" => |out: Option<NDArray>, a: Operand, b: Operand, bias: Option<Operand>| {
        NDArray::matmul_operands([a, b, bias.unwrap_or(Operand::NONE)], out.as_ref())
    };
    "dot" => |a: Operand, b: Operand| NDArray::dot_operands([a, b]);
    "outer" => |a: Operand, b: Operand| NDArray::outer_operands([a, b]);
    "tensordot" => |a: Operand, b: Operand, axes: Option<Paired>| {
        let Paired([a_axes, b_axes]) = axes.unwrap_or_else(|| Paired::innermost(2));
        NDArray::tensordot_operands([a, b], [&a_axes, &b_axes])
    };
    "einsum" => |spec: String, operands: Vec<Operand>| NDArray::einsum(&spec, &operands);
    "trace" => |out: Option<NDArray>, a: NDArray, offset: Option<isize>, axis1: Option<isize>, axis2: Option<isize>, dtype: Option<DType>| {
        a.trace_into(offset.unwrap_or(0), [axis1.unwrap_or(0), axis2.unwrap_or(1)], Output { dtype, out: out.as_ref() })
    };
    "distance" => |out: Option<NDArray>, a: Operand, b: Operand, metric: Option<Metric>, axis: Axes, keepdims: Option<bool>, dtype: Option<DType>| {
        let options = Reduce { keepdims: keepdims.unwrap_or(false), dtype, out: out.as_ref(), ..Reduce::over(axis) };
        NDArray::distance_operands([a, b], metric.unwrap_or_default(), &options)
    };
    "cdist" => |out: Option<NDArray>, a: Operand, b: Operand, metric: Option<Metric>, axis: Axes| {
        NDArray::cdist_operands([a, b], metric.unwrap_or_default(), &axis, out.as_ref())
    };
}
