//! Operands, and NEP 50: a plain value takes the dtype of the arrays beside it.

use super::reduce::Reduce;
use crate::array::NDArray;
use crate::dtype::{DType, Element, Kind, Scalar};
use crate::error::{Result, fault};
use crate::layout::Order;

/// An array, a plain value, or an optional operand that was left out.
///
/// A plain value is weak, as a Python scalar is in NumPy 2: only its kind counts, so `float32_array + 0.5` is
/// `float32`, and an integer that does not fit the array's integer type is an error.
#[derive(Clone, Debug)]
pub struct Operand(pub(crate) Form);

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Typed(NDArray),
    /// A JavaScript list, in the dtype that it takes on its own.
    #[cfg_attr(not(all(target_arch = "wasm32", feature = "bindings")), allow(dead_code))]
    List(NDArray, Kind),
    /// A value, and the dtype that it takes on its own.
    Value(Scalar, DType),
    Omitted,
}

impl From<NDArray> for Operand {
    fn from(array: NDArray) -> Self {
        Self(Form::Typed(array))
    }
}

impl From<&NDArray> for Operand {
    fn from(array: &NDArray) -> Self {
        array.clone().into()
    }
}

impl From<Scalar> for Operand {
    fn from(value: Scalar) -> Self {
        Self(Form::Value(value, value.natural_dtype()))
    }
}

impl<T: Element> From<T> for Operand {
    fn from(value: T) -> Self {
        Into::<Scalar>::into(value).into()
    }
}

impl Operand {
    /// An optional operand that is left out, such as a bound of [`NDArray::clip`].
    pub const NONE: Operand = Operand(Form::Omitted);

    pub(crate) fn as_typed(&self) -> Option<&NDArray> {
        if let Form::Typed(array) = &self.0 { Some(array) } else { None }
    }

    pub(crate) fn shape(&self) -> &[usize] {
        match &self.0 {
            Form::Typed(array) | Form::List(array, _) => array.shape(),
            Form::Value(..) | Form::Omitted => &[],
        }
    }

    pub(crate) fn claim(&self) -> Option<Claim> {
        let weak = |kind, dtype| Some(Claim { dtype, weak_kind: Some(kind) });
        match self.0 {
            Form::Typed(ref array) => Some(Claim::typed(array.dtype())),
            Form::List(ref array, kind) => weak(kind, array.dtype()),
            Form::Value(Scalar::Bool(_), alone) => weak(Kind::Bool, alone),
            Form::Value(Scalar::Int(_), alone) => weak(Kind::Signed, alone),
            Form::Value(Scalar::Float(_), alone) => weak(Kind::Float, alone),
            Form::Omitted => None,
        }
    }

    /// JavaScript cannot tell 2 from 2.0, so its numbers count as floats where the result goes to floats.
    #[inline]
    pub(crate) fn aim_at(&mut self, target: Option<&NDArray>) {
        match &mut self.0 {
            _ if !target.is_some_and(|target| target.dtype().is_float()) => {}
            Form::Value(value, DType::Float64) => *value = Scalar::Float(value.to_f64()),
            Form::List(array, kind) if array.dtype().is_float() => *kind = Kind::Float,
            _ => {}
        }
    }

    /// The first weak integer that is outside the range of `dtype`.
    pub(crate) fn misfit(&self, dtype: DType) -> Result<Option<Scalar>> {
        Ok(match &self.0 {
            Form::Value(value, _) => Some(*value).filter(|value| !value.fits(dtype)),
            Form::List(array, Kind::Signed) if dtype.is_integer() && array.size() > 0 => {
                let [least, greatest] = [array.min(Reduce::ALL)?.item()?, array.max(Reduce::ALL)?.item()?];
                let whole = |value| if let Scalar::Float(value) = value { (value as i64).into() } else { value };
                [whole(least), whole(greatest)].into_iter().find(|value| !value.fits(dtype))
            }
            _ => None,
        })
    }

    pub(crate) fn check_fits(&self, dtype: DType) -> Result<()> {
        self.misfit(dtype)?.map_or(Ok(()), |value| value.check_fits(dtype))
    }

    /// An array of `dtype` with these values: the operand itself, if it is one.
    pub(crate) fn to_array(&self, dtype: DType) -> Result<NDArray> {
        self.check_fits(dtype)?;
        match &self.0 {
            Form::Typed(array) | Form::List(array, _) if array.dtype() == dtype => Ok(array.clone()),
            Form::Typed(array) | Form::List(array, _) => array.copy_as(dtype, Order::C),
            Form::Value(value, _) => NDArray::from_bits(value.to_bits(dtype), dtype),
            Form::Omitted => Err(fault!(Argument, "an operand is missing")),
        }
    }

    /// An array with these values, in the dtype that they take on their own.
    pub(crate) fn into_array(self) -> Result<NDArray> {
        match self.0 {
            Form::Typed(array) | Form::List(array, _) => Ok(array),
            _ => self.to_array(common_dtype([&self])),
        }
    }

    /// This as an array, of `dtype` if it has none of its own.
    pub(crate) fn into_typed(self, dtype: DType) -> Result<NDArray> {
        if let Form::Typed(array) = self.0 { Ok(array) } else { self.to_array(dtype) }
    }
}

/// What an operand asks of the dtype of a result.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    /// Its own dtype, which for a weak operand counts only among other weak ones.
    pub(crate) dtype: DType,
    pub(crate) weak_kind: Option<Kind>,
}

impl Claim {
    pub(crate) fn typed(dtype: DType) -> Self {
        Self { dtype, weak_kind: None }
    }

    /// The kind that counts beside an array.
    pub(crate) fn kind(self) -> Kind {
        self.weak_kind.unwrap_or(self.dtype.kind())
    }

    /// The dtype that meets all `claims`, as `numpy.result_type`.
    pub(crate) fn settle(claims: &mut dyn Iterator<Item = Claim>) -> DType {
        let (mut floats, mut others, mut alone, mut weak_kind) = (None, None, None, Kind::Bool);
        let mut widest_integer = DType::Bool;
        for Claim { dtype, weak_kind: kind } in claims {
            let group: &mut Option<DType> = match kind {
                Some(_) => &mut alone,
                None if dtype.is_float() => &mut floats,
                None => &mut others,
            };
            *group = Some(group.map_or(dtype, |so_far| so_far.promote(dtype)));
            weak_kind = weak_kind.max(kind.unwrap_or(Kind::Bool));
            if kind.is_none() && dtype.is_integer() && dtype.itemsize() > widest_integer.itemsize() {
                widest_integer = dtype;
            }
        }
        match (floats, others, weak_kind) {
            // Integers meet a float one by one: `int8`, `uint8` and `float16` give `float16`.
            (Some(float), ..) => float.promote(widest_integer),
            (None, None, _) => alone.unwrap_or(DType::Float64),
            (None, Some(_), Kind::Float) => DType::Float64,
            (None, Some(DType::Bool), Kind::Signed) => DType::Int64,
            (None, Some(dtype), _) => dtype,
        }
    }
}

/// The dtype that `operands` promote to.
pub(crate) fn common_dtype<'a>(operands: impl IntoIterator<Item = &'a Operand>) -> DType {
    Claim::settle(&mut operands.into_iter().filter_map(Operand::claim))
}
