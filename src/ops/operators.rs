//! `+ - * /`, their assigning forms and negation.
//!
//! An operator cannot return an error, so it panics with the one that the method of the same name would give.

use std::ops;

use super::elementwise::{Elementwise, Output};
use super::fusion::Fusion;
use super::operand::Operand;
use crate::array::NDArray;
use crate::error::Result;

/// Applies `operation`, into an operand if that is its buffer's only holder and laid out as the result would be.
///
/// A borrowed operand was cloned on its way here, so its buffer is shared and safe.
fn lending<const N: usize>(operation: Elementwise, operands: [Operand; N]) -> Result<NDArray> {
    let is_spare = |array: &&NDArray| !array.is_shared() && array.is_writable() && array.is_c_contiguous();
    let spares = operands.each_ref().map(|operand| operand.as_typed().filter(is_spare));
    let mut fusion = Fusion::new();
    let traced = operands.each_ref().map(|operand| fusion.input(operand.clone()));
    let result = fusion.apply(operation, &traced, None)?;
    let (shape, dtype) = (fusion.shape(result)?, fusion.dtype(result)?);
    let out = spares.into_iter().flatten().find(|spare| spare.shape() == shape && spare.dtype() == dtype);
    operation.apply(&operands, Output { dtype: None, out })
}

#[track_caller]
fn or_panic<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("{error}"))
}

macro_rules! operators {
    ($($trait:ident::$method:ident, $assign_trait:ident::$assign:ident, $operation:ident, $in_place:ident;)+) => {$(
        operators!(@binary $trait::$method, $operation, [Rhs: Into<Operand>], NDArray, Rhs);
        operators!(@binary $trait::$method, $operation, [Rhs: Into<Operand>], &NDArray, Rhs);
        operators!(@scalars $trait::$method, $operation, i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);

        impl<Rhs: Into<Operand>> ops::$assign_trait<Rhs> for NDArray {
            #[track_caller]
            fn $assign(&mut self, other: Rhs) {
                or_panic(self.$in_place(other));
            }
        }
    )+};
    (@scalars $trait:ident::$method:ident, $operation:ident, $($scalar:ty)+) => {$(
        operators!(@binary $trait::$method, $operation, [], $scalar, NDArray);
        operators!(@binary $trait::$method, $operation, [], $scalar, &NDArray);
    )+};
    (@binary $trait:ident::$method:ident, $operation:ident, [$($generics:tt)*], $left:ty, $right:ty) => {
        impl<$($generics)*> ops::$trait<$right> for $left {
            type Output = NDArray;

            #[track_caller]
            fn $method(self, other: $right) -> NDArray {
                or_panic(lending(Elementwise::$operation, [self.into(), other.into()]))
            }
        }
    };
}

operators! {
    Add::add, AddAssign::add_assign, Add, addi;
    Sub::sub, SubAssign::sub_assign, Subtract, subi;
    Mul::mul, MulAssign::mul_assign, Multiply, muli;
    Div::div, DivAssign::div_assign, Divide, divi;
}

impl ops::Neg for NDArray {
    type Output = NDArray;

    #[track_caller]
    fn neg(self) -> NDArray {
        or_panic(lending(Elementwise::Negative, [self.into()]))
    }
}

impl ops::Neg for &NDArray {
    type Output = NDArray;

    #[track_caller]
    fn neg(self) -> NDArray {
        -self.clone()
    }
}
