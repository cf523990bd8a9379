//! Element types, their promotion, and single values.

mod element;
mod integer;
mod promote;
mod scalar;

pub use element::Element;
pub(crate) use integer::Integer;
pub use scalar::Scalar;

use crate::error::{Error, fault, named};

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum DType {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float16,
    BFloat16,
    Float32,
    Float64,
}

/// The families of dtypes. A `same_kind` cast may go from each to itself or a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
}

const FACTS: [(DType, &str, Kind, u8); 13] = [
    (DType::Bool, "bool", Kind::Bool, 1),
    (DType::Int8, "int8", Kind::Signed, 1),
    (DType::Int16, "int16", Kind::Signed, 2),
    (DType::Int32, "int32", Kind::Signed, 4),
    (DType::Int64, "int64", Kind::Signed, 8),
    (DType::UInt8, "uint8", Kind::Unsigned, 1),
    (DType::UInt16, "uint16", Kind::Unsigned, 2),
    (DType::UInt32, "uint32", Kind::Unsigned, 4),
    (DType::UInt64, "uint64", Kind::Unsigned, 8),
    (DType::Float16, "float16", Kind::Float, 2),
    (DType::BFloat16, "bfloat16", Kind::Float, 2),
    (DType::Float32, "float32", Kind::Float, 4),
    (DType::Float64, "float64", Kind::Float, 8),
];

impl DType {
    /// Every dtype, in the order of declaration.
    pub const ALL: &[DType] = &{
        let mut all = [DType::Bool; FACTS.len()];
        let mut index = 0;
        while index < all.len() {
            all[index] = FACTS[index].0;
            index += 1;
        }
        all
    };

    /// NumPy's name, such as `"float32"`.
    pub const fn name(self) -> &'static str {
        FACTS[self as usize].1
    }

    /// The bytes in one element.
    #[inline]
    pub const fn itemsize(self) -> usize {
        FACTS[self as usize].3 as usize
    }

    #[inline]
    pub(crate) const fn kind(self) -> Kind {
        FACTS[self as usize].2
    }

    /// Whether this is one of the four floating-point types.
    pub fn is_float(self) -> bool {
        self.kind() == Kind::Float
    }

    /// Whether this is a signed or an unsigned integer type.
    pub fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    pub(crate) fn is_half(self) -> bool {
        matches!(self, Self::Float16 | Self::BFloat16)
    }

    /// The type that kernels work in: `float32` for the half types, and `uint8` for `bool`.
    pub(crate) fn computed_as(self) -> DType {
        match self {
            Self::Float16 | Self::BFloat16 => Self::Float32,
            Self::Bool => Self::UInt8,
            other => other,
        }
    }

    /// The least and the greatest value of an integer type.
    pub(crate) fn integer_range(self) -> (i128, i128) {
        let bits = self.itemsize() * 8;
        if self.kind() == Kind::Signed { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
    }
}

impl std::fmt::Display for DType {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

impl std::str::FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().copied().find(|dtype| dtype.name() == name);
        named("dtype", || found.ok_or_else(|| fault!(DType, "no dtype is named '{name}'")))
    }
}

/// Evaluates `$body` with `$T` as the Rust type of `$dtype.computed_as()`.
macro_rules! with_number {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::dtype::with_types!($dtype, $T => $body; Int8 i8, Int16 i16, Int32 i32, Int64 i64, UInt8|Bool u8,
            UInt16 u16, UInt32 u32, UInt64 u64, Float16|BFloat16|Float32 f32, Float64 f64)
    };
}

/// Evaluates `$body` with `$T` as the unsigned integer of `$itemsize` bytes, for code that only moves bits.
macro_rules! with_width {
    ($itemsize:expr, $T:ident => $body:expr) => {
        match $itemsize {
            1 => {
                type $T = u8;
                $body
            }
            2 => {
                type $T = u16;
                $body
            }
            4 => {
                type $T = u32;
                $body
            }
            _ => {
                type $T = u64;
                $body
            }
        }
    };
}

/// Evaluates `$body` with `$T` as `f64` for `float64`, and as `f32` otherwise.
macro_rules! with_float {
    ($dtype:expr, $T:ident => $body:expr) => {
        if $dtype == $crate::dtype::DType::Float64 {
            type $T = f64;
            $body
        } else {
            type $T = f32;
            $body
        }
    };
}

macro_rules! with_types {
    ($dtype:expr, $T:ident => $body:expr; $($($variant:ident)|+ $type:ty),+) => {
        match $dtype { $($($crate::dtype::DType::$variant)|+ => { type $T = $type; $body })+ }
    };
}

pub(crate) use {with_float, with_number, with_types, with_width};
