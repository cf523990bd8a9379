//! Element-wise operations: broadcasting, promotion, and `out`.

mod composite;
mod rules;
mod table;
mod term;
mod whole;

use smallvec::SmallVec;

pub use table::Elementwise;
pub(crate) use term::Term;

use super::destination::check_out;
use super::fusion::{Fusion, Traced};
use super::operand::{Form, Operand};
use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::engine::{MAX_UNPLANNED, RunOperand, map_kernel};
use crate::error::{Result, named};
use crate::kernels::elementwise::float;
use crate::kernels::kernel::MAX_ARITY;
use crate::layout::Order;

/// The type and the place of a result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Output<'a> {
    pub(crate) dtype: Option<DType>,
    pub(crate) out: Option<&'a NDArray>,
}

impl<'a> Output<'a> {
    /// A new array, of the dtype that the operands promote to.
    pub const NEW: Self = Self { dtype: None, out: None };

    /// Computes in `dtype`, and gives it.
    pub fn dtype(self, dtype: DType) -> Self {
        Self { dtype: Some(dtype), ..self }
    }

    /// Writes to `out`, which may have any layout and overlap the operands. The cast to it is `same_kind`.
    pub fn out(self, out: &'a NDArray) -> Self {
        Self { out: Some(out), ..self }
    }
}

impl Elementwise {
    /// Applies the operation to operands that broadcast together.
    ///
    /// ```
    /// use ndlane::{DType, Elementwise, NDArray, Output};
    ///
    /// let bytes = NDArray::from_slice(&[0_u8, 51, 255], &[3])?;
    /// let scaled = Elementwise::Divide.apply(&[bytes.into(), 255.into()], Output::NEW.dtype(DType::Float32))?;
    /// assert_eq!(scaled.to_vec::<f32>()?, [0.0, 0.2, 1.0]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn apply(self, operands: &[Operand], output: Output<'_>) -> Result<NDArray> {
        named(self.name(), || match self.apply_to_runs(operands, output)? {
            Some(result) => Ok(result),
            None => self.apply_planned(operands, output),
        })
    }

    #[inline(never)]
    fn apply_planned(self, operands: &[Operand], output: Output<'_>) -> Result<NDArray> {
        let mut fusion = Fusion::new();
        let result = self.trace(&mut fusion, operands, output.dtype)?;
        fusion.compute(result, output.out)
    }

    fn trace(self, fusion: &mut Fusion, operands: &[Operand], dtype: Option<DType>) -> Result<Traced> {
        let traced: SmallVec<[Traced; 5]> = operands.iter().map(|operand| fusion.input(operand.clone())).collect();
        fusion.apply(self, &traced, dtype)
    }

    /// That of its rule, for the host's shortcut.
    #[cfg(all(target_arch = "wasm32", feature = "bindings"))]
    pub(crate) fn direct_kernel(self, dtype: DType) -> Option<(crate::kernels::kernel::Kernel, DType, bool)> {
        self.rule().direct_kernel(dtype)
    }

    /// Skips the planning, which would cost a small array more than the work, where nothing needs a cast.
    #[inline]
    fn apply_to_runs(self, operands: &[Operand], output: Output<'_>) -> Result<Option<NDArray>> {
        let Some(largest) = operands.iter().filter_map(Operand::as_typed).max_by_key(|array| array.size()) else {
            return Ok(None);
        };
        let dtype = largest.dtype();
        let is_plain = operands.len() == self.arity() && output.dtype.is_none() && largest.size() <= MAX_UNPLANNED;
        let reciprocal = match (self, operands) {
            (Self::Divide, [_, Operand(Form::Value(divisor, _))]) if dtype.is_float() => {
                float::exact_reciprocal(*divisor)
            }
            _ => None,
        };
        let rule = if reciprocal.is_some() { Self::Multiply } else { self }.rule();
        let Some((kernel, result_dtype, swaps)) = rule.direct_kernel(dtype).filter(|_| is_plain) else {
            return Ok(None);
        };
        let mut runs = [RunOperand::Array(largest); MAX_ARITY];
        for (run, operand) in runs.iter_mut().zip(operands) {
            *run = match &operand.0 {
                Form::Typed(array) if array.dtype() == dtype => RunOperand::Array(array),
                Form::Value(value, _) if dtype.is_float() || matches!(value, Scalar::Int(_) if value.fits(dtype)) => {
                    RunOperand::Constant(reciprocal.map_or(*value, Scalar::Float).to_bits(dtype), dtype)
                }
                _ => return Ok(None),
            };
        }
        runs.swap(0, usize::from(swaps));
        let result = match output.out {
            Some(out) if out.dtype() != result_dtype || check_out(out, largest.shape(), result_dtype).is_err() => {
                return Ok(None);
            }
            Some(out) => out.clone(),
            None => NDArray::unwritten(largest.shape(), result_dtype, Order::C)?,
        };
        map_kernel(kernel, &runs[..operands.len()], &result).map(|is_done| is_done.then_some(result))
    }
}

impl NDArray {
    /// Adds `other` in place.
    pub fn addi(&self, other: impl Into<Operand>) -> Result<()> {
        self.update(Elementwise::Add, other.into())
    }

    /// Subtracts `other` in place.
    pub fn subi(&self, other: impl Into<Operand>) -> Result<()> {
        self.update(Elementwise::Subtract, other.into())
    }

    /// Multiplies by `other` in place.
    pub fn muli(&self, other: impl Into<Operand>) -> Result<()> {
        self.update(Elementwise::Multiply, other.into())
    }

    /// Divides by `other` in place.
    pub fn divi(&self, other: impl Into<Operand>) -> Result<()> {
        self.update(Elementwise::Divide, other.into())
    }

    fn update(&self, operation: Elementwise, other: Operand) -> Result<()> {
        operation.apply(&[self.into(), other], Output::NEW.out(self)).map(drop)
    }
}
