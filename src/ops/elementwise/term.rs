//! An operand of one step of a program.

use crate::dtype::{DType, Kind, Scalar};
use crate::engine::{Program, Value};
use crate::error::{Result, ensure};
use crate::ops::operand::{Claim, Form, Operand};

/// A value that has its dtype, or a weak operand that each step gives one.
pub(crate) enum Term {
    Typed(Value),
    Weak(Operand),
}

impl Term {
    pub(super) fn claim(&self) -> Option<Claim> {
        match self {
            Self::Typed(value) => Some(Claim::typed(value.dtype)),
            Self::Weak(operand) => operand.claim(),
        }
    }

    /// The dtype that `terms` promote to.
    pub(crate) fn common(terms: &[&Term]) -> DType {
        Claim::settle(&mut terms.iter().filter_map(|term| term.claim()))
    }

    pub(super) fn is_omitted(&self) -> bool {
        self.claim().is_none()
    }

    /// The plain value, if this is one.
    pub(super) fn as_scalar(&self) -> Option<Scalar> {
        if let Self::Weak(Operand(Form::Value(value, _))) = self { Some(*value) } else { None }
    }

    /// Whether every weak integer in this is in the range of `dtype`.
    pub(super) fn fits(&self, dtype: DType) -> Result<bool> {
        Ok(if let Self::Weak(operand) = self { operand.misfit(dtype)?.is_none() } else { true })
    }

    /// Makes sure that this may be computed in the `dtype` that the caller asked for.
    pub(super) fn check_castable(&self, dtype: DType) -> Result<()> {
        let Some(Claim { dtype: own, weak_kind }) = self.claim() else { return Ok(()) };
        // A weak integer has no sign of its own.
        let kind = weak_kind.map_or(own.kind(), |kind| if kind == Kind::Signed { Kind::Unsigned } else { kind });
        ensure!(
            kind <= dtype.kind(),
            DType,
            "cannot compute an operand of {own} in {dtype} (same_kind): cast it first"
        );
        Ok(())
    }

    /// This as [`Program::truth`] gives it.
    pub(super) fn truth(&self, program: &mut Program) -> Result<Value> {
        if let Self::Typed(value) = self { Ok(program.truth(*value)) } else { self.value(program, DType::Bool) }
    }

    /// This as `dtype`.
    pub(crate) fn value(&self, program: &mut Program, dtype: DType) -> Result<Value> {
        Ok(match self {
            Self::Typed(value) => program.cast(*value, dtype),
            Self::Weak(Operand(Form::Value(value, _))) => {
                value.check_fits(dtype).map(|()| program.constant(*value, dtype))?
            }
            Self::Weak(operand) => program.input(operand.to_array(dtype)?),
        })
    }
}
