//! The kernel of each element-wise function, by the dtype that it computes in.

pub(crate) mod arithmetic;
pub(crate) mod division;
pub(crate) mod float;
pub(crate) mod logic;

use super::kernel::Kernel;
use crate::dtype::DType;

/// Gives the kernel for the dtype that is computed in.
pub(crate) type Kernels = fn(DType) -> Kernel;

/// Defines functions from a dtype to a kernel, one for each row. `$with` picks the type, as `with_number` does.
///
/// A row may end with the operations by which a chain computes it.
macro_rules! kernels {
    ($with:ident, $form:ident; $($(#[$doc:meta])* $name:ident($($operand:ident),+) = $body:expr $(=> $($step:ident),+)?;)+) => {$(
        $(#[$doc])*
        pub(crate) fn $name(dtype: DType) -> Kernel {
            $with!(dtype, T => {
                type V = <T as Number>::Vector;
                Kernel::$form::<V, _>(#[inline(always)] |[$($operand),+]| $body)
                    $(.with_formula::<V>(&[$($crate::kernels::kernel::Operation::$step),+]))?
            })
        }
    )+};
}

/// Picks the unsigned integer of the dtype's width, for operations on bits.
macro_rules! with_bits {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::dtype::with_width!($dtype.itemsize(), $T => $body)
    };
}

/// Picks the float, or the unsigned integer of the dtype's width, for operations in which signs make no difference.
macro_rules! with_wrapping {
    ($dtype:expr, $T:ident => $body:expr) => {
        if $dtype.is_float() {
            $crate::dtype::with_float!($dtype, $T => $body)
        } else {
            $crate::dtype::with_width!($dtype.itemsize(), $T => $body)
        }
    };
}

pub(crate) use {kernels, with_bits, with_wrapping};
