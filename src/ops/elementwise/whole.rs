//! Comparisons of whole arrays, with no array of truths in between.

use super::Elementwise;
use crate::array::NDArray;
use crate::error::{Result, named};
use crate::ops::fusion::Fusion;
use crate::ops::operand::{Operand, common_dtype};

impl NDArray {
    /// Whether every element is close to its match in `other`, as [`NDArray::isclose`] has it.
    pub fn allclose(&self, other: impl Into<Operand>, rtol: f64, atol: f64, equal_nan: bool) -> Result<bool> {
        Self::allclose_operands([self.into(), other.into()], [Some(rtol), Some(atol)], equal_nan)
    }

    /// Whether `other` has the same shape and equal elements. NaN equals nothing, unless `equal_nan` is set.
    pub fn array_equal(&self, other: impl Into<Operand>, equal_nan: bool) -> Result<bool> {
        Self::array_equal_operands([self.into(), other.into()], equal_nan)
    }

    pub(crate) fn allclose_operands(
        [a, b]: [Operand; 2],
        tolerances: [Option<f64>; 2],
        equal_nan: bool,
    ) -> Result<bool> {
        let [rtol, atol] = tolerances.map(|tolerance| tolerance.map_or(Operand::NONE, Operand::from));
        named("allclose", || holds_everywhere(Elementwise::Isclose, &[a, b, rtol, atol, equal_nan.into()]))
    }

    pub(crate) fn array_equal_operands(operands: [Operand; 2], equal_nan: bool) -> Result<bool> {
        named("arrayEqual", || {
            if operands[0].shape() != operands[1].shape() {
                Ok(false)
            } else if equal_nan && common_dtype(&operands).is_float() {
                Self::allclose_operands(operands, [Some(0.0); 2], true)
            } else {
                holds_everywhere(Elementwise::Equal, &operands)
            }
        })
    }
}

fn holds_everywhere(comparison: Elementwise, operands: &[Operand]) -> Result<bool> {
    let mut fusion = Fusion::new();
    let holds = comparison.trace(&mut fusion, operands, None)?;
    fusion.is_true_everywhere(holds)
}
