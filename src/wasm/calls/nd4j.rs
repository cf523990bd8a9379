//! What comes from ND4J.

use super::calls;
use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::error::{Result, ensure};
use crate::layout::{Axes, Dims, Order};
use crate::ops::Operand;
use crate::ops::nd4j::descriptor::Descriptor;
use crate::ops::nd4j::map::mapped_shape;
use crate::ops::nd4j::{Condition, Stats, Triangle};
use crate::ops::operand::common_dtype;
use crate::wasm::argument::{arguments, expected};

const DEFAULT_EPS: f64 = 1e-5;

/// A condition, before it has its value.
#[derive(Clone, Copy)]
enum Test {
    Comparison(fn(Scalar) -> Condition),
    Distance(fn(Scalar, f64) -> Condition),
    Class(Condition),
}

static TESTS: [(&str, Test); 16] = [
    ("==", Test::Comparison(Condition::Equal)),
    ("!=", Test::Comparison(Condition::NotEqual)),
    ("<", Test::Comparison(Condition::Less)),
    ("<=", Test::Comparison(Condition::LessEqual)),
    (">", Test::Comparison(Condition::Greater)),
    (">=", Test::Comparison(Condition::GreaterEqual)),
    ("abs<", Test::Comparison(Condition::AbsLess)),
    ("abs<=", Test::Comparison(Condition::AbsLessEqual)),
    ("abs>", Test::Comparison(Condition::AbsGreater)),
    ("abs>=", Test::Comparison(Condition::AbsGreaterEqual)),
    ("near", Test::Distance(Condition::Near)),
    ("far", Test::Distance(Condition::Far)),
    ("nan", Test::Class(Condition::Nan)),
    ("inf", Test::Class(Condition::Infinite)),
    ("finite", Test::Class(Condition::Finite)),
    ("nonfinite", Test::Class(Condition::NonFinite)),
];

impl Test {
    fn with(self, value: Option<Scalar>, eps: Option<f64>) -> Result<Condition> {
        let needs_value = !matches!(self, Self::Class(_));
        let wrong = if needs_value { "needs a" } else { "takes no" };
        ensure!(value.is_some() == needs_value, Argument, "this condition {wrong} value");
        let value = value.unwrap_or(Scalar::Int(0));
        Ok(match self {
            Self::Comparison(condition) => condition(value),
            Self::Distance(condition) => condition(value, eps.unwrap_or(DEFAULT_EPS)),
            Self::Class(condition) => condition,
        })
    }
}

/// A number of a `shapeInfo`.
struct Long(i64);

arguments! {
    Test => |reader| reader.word(&TESTS);
    Triangle => |reader| reader.word(&[("upper", Triangle::Upper), ("lower", Triangle::Lower)]);
    Long => |reader| reader.whole().map(Long).map_or(expected("an integer"), Ok);
}

/// A `Uint8Array` is the bytes of the elements, and a `Uint16Array` the bits of a half type, as in `data`.
fn from_shape_info(info: Vec<Long>, data: Operand, is_typed_array: bool) -> Result<NDArray> {
    let descriptor = Descriptor::parse(&info.into_iter().map(|number| number.0).collect::<Vec<_>>())?;
    let dtype = descriptor.dtype;
    let is_raw =
        |array: &&NDArray| array.dtype() == DType::UInt8 || (array.dtype() == DType::UInt16 && dtype.is_half());
    match data.as_typed().filter(|_| is_typed_array).filter(is_raw) {
        Some(raw) => {
            let bytes = raw.nbytes();
            ensure!(
                bytes.is_multiple_of(dtype.itemsize() as u64),
                Shape,
                "{bytes} bytes are not whole elements of {dtype}"
            );
            descriptor.lay_over(raw.view(dtype)?.into())
        }
        None => descriptor.lay_over(data),
    }
}

calls! {
    "tad" => |a: NDArray, index: isize, axes: Dims<isize>| a.tad(index, axes.as_slice());
    "tadCount" => |a: NDArray, axes: Dims<isize>| a.tad_count(axes.as_slice());
    "subArray" => |a: NDArray, index: isize, axes: Dims<isize>, keepdims: Option<bool>| {
        a.sub_array(index, axes.as_slice(), keepdims.unwrap_or(false))
    };
    "shapeInfo" => |a: NDArray| Ok(a.shape_info().into_iter().map(|number| number as f64).collect::<Vec<_>>());
    "fromShapeInfo" => |info: Vec<Long>, data: Operand, is_typed_array: bool| from_shape_info(info, data, is_typed_array);
    "sameLayout" => |a: NDArray, b: NDArray| Ok(a.same_layout(&b));
    "flattenAll" => |arrays: Vec<Operand>, order: Option<Order>| {
        NDArray::flatten_operands(arrays, order.unwrap_or_default())
    };
    "equals" => |a: NDArray, b: Operand, eps: Option<f64>| a.equals(b, eps.unwrap_or(DEFAULT_EPS));
    "firstIndex" => |a: NDArray, condition: Test, value: Option<Scalar>, axis: Axes, eps: Option<f64>| {
        a.first_index(condition.with(value, eps)?, axis)
    };
    "lastIndex" => |a: NDArray, condition: Test, value: Option<Scalar>, axis: Axes, eps: Option<f64>| {
        a.last_index(condition.with(value, eps)?, axis)
    };
    "stats" => |a: NDArray| a.stats().map(|Stats { min, max, mean, std, zeros, negatives, positives, infs, nans }| {
        vec![min, max, mean, std, zeros as f64, negatives as f64, positives as f64, infs as f64, nans as f64]
    });
    "setIdentity" => |a: NDArray| a.set_identity();
    "fillLinspace" => |a: NDArray, start: Scalar, step: Option<Scalar>| a.fill_linspace(start, step.unwrap_or(1.into()));
    "fillTriangle" => |a: NDArray, value: Scalar, side: Option<Triangle>, k: Option<isize>| {
        a.fill_triangle(value, side.unwrap_or(Triangle::Upper), k.unwrap_or(0))
    };
    "planMap" => |out: Option<NDArray>, arrays: Vec<Operand>, dtype: Option<DType>| {
        let dtype = dtype.or(out.as_ref().map(NDArray::dtype)).unwrap_or_else(|| common_dtype(&arrays));
        mapped_shape(&mut arrays.iter().map(Operand::shape), dtype, out.as_ref()).map(|shape| (shape, dtype))
    };
}
