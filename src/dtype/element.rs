//! The Rust types that an array can hold.

use half::{bf16, f16};

use super::{DType, Scalar};

/// A Rust type that has a [`DType`].
pub trait Element: Copy + Default + Into<Scalar> + Send + Sync + sealed::Sealed + 'static {
    /// The dtype of an array of this type.
    const DTYPE: DType;
}

mod sealed {
    /// Elements have no padding, and only `bool` has invalid bit patterns: `buffer` relies on both.
    pub trait Sealed: bytemuck::NoUninit + bytemuck::CheckedBitPattern {}
}

macro_rules! elements {
    ($($type:ty: $dtype:ident, $variant:ident;)+) => {$(
        impl sealed::Sealed for $type {}

        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }

        impl From<$type> for Scalar {
            fn from(value: $type) -> Self {
                Scalar::$variant(value.into())
            }
        }
    )+};
}

elements! {
    bool: Bool, Bool;
    i8: Int8, Int;
    i16: Int16, Int;
    i32: Int32, Int;
    i64: Int64, Int;
    u8: UInt8, Int;
    u16: UInt16, Int;
    u32: UInt32, Int;
    u64: UInt64, Int;
    f16: Float16, Float;
    bf16: BFloat16, Float;
    f32: Float32, Float;
    f64: Float64, Float;
}
