//! One value of any dtype.

use half::{bf16, f16};

use super::{DType, Integer, Kind};
use crate::error::{Result, ensure};
use crate::kernels::math::half::round_to_odd_f32;

/// One value, wide enough for every dtype.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scalar {
    /// A `bool`.
    Bool(bool),
    /// A signed or an unsigned integer.
    Int(i128),
    /// A float of any width.
    Float(f64),
}

impl Scalar {
    /// The nearest `f64`; `true` is 1.
    #[inline(never)]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(value),
            Self::Int(value) => i64::try_from(value).map_or_else(|_| value as f64, |small| small as f64),
            Self::Float(value) => value,
        }
    }

    /// The dtype that this value takes on its own.
    pub(crate) fn natural_dtype(self) -> DType {
        match self {
            Self::Bool(_) => DType::Bool,
            Self::Int(value) if value > i64::MAX.into() => DType::UInt64,
            Self::Int(_) => DType::Int64,
            Self::Float(_) => DType::Float64,
        }
    }

    /// False for an integer that is outside the range of an integer `dtype`.
    pub(crate) fn fits(self, dtype: DType) -> bool {
        let Self::Int(value) = self else { return true };
        let (least, greatest) = dtype.integer_range();
        !dtype.is_integer() || (least..=greatest).contains(&value)
    }

    pub(crate) fn check_fits(self, dtype: DType) -> Result<()> {
        if let Self::Int(value) = self {
            ensure!(self.fits(dtype), DType, "{} is out of range for {dtype}", Integer(value));
        }
        Ok(())
    }

    /// The element of `dtype` that a cast gives, in the low bytes: integers wrap, floats saturate.
    pub(crate) fn to_bits(self, dtype: DType) -> u64 {
        match (dtype, self) {
            (DType::Bool, _) => u64::from(self.to_f64() != 0.0),
            (DType::Float16, _) => f16::from_f32(round_to_odd_f32(self.to_f64())).to_bits().into(),
            (DType::BFloat16, _) => bf16::from_f32(round_to_odd_f32(self.to_f64())).to_bits().into(),
            (DType::Float32, _) => (self.to_f64() as f32).to_bits().into(),
            (DType::Float64, _) => self.to_f64().to_bits(),
            (_, Self::Bool(value)) => value.into(),
            (_, Self::Int(value)) => value as u64,
            (DType::UInt64, Self::Float(value)) => value as u64,
            (_, Self::Float(value)) => {
                let (least, greatest) = dtype.integer_range();
                i128::from(value as i64).max(least).min(greatest) as u64
            }
        }
    }

    /// The value of the element of `dtype` in the low bytes of `bits`.
    pub(crate) fn from_bits(bits: u64, dtype: DType) -> Self {
        let unused = 64 - 8 * dtype.itemsize();
        match (dtype.kind(), dtype) {
            (Kind::Bool, _) => Self::Bool(bits as u8 != 0),
            (Kind::Unsigned, _) => Self::Int((bits << unused >> unused).into()),
            (Kind::Signed, _) => Self::Int(((bits as i64) << unused >> unused).into()),
            (_, DType::Float16) => f16::from_bits(bits as u16).into(),
            (_, DType::BFloat16) => bf16::from_bits(bits as u16).into(),
            (_, DType::Float32) => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits).into(),
        }
    }

    /// This value after a cast to `dtype`.
    pub(crate) fn cast(self, dtype: DType) -> Self {
        Self::from_bits(self.to_bits(dtype), dtype)
    }
}
