//! How each kind of element-wise operation chooses its dtypes and its kernel.

use smallvec::SmallVec;

use super::{Elementwise, Term};
use crate::dtype::{DType, Kind};
use crate::engine::{Program, Value};
use crate::error::{Result, ensure, fault};
use crate::kernels::elementwise::{Kernels, division, logic};
use crate::kernels::kernel::{Kernel, MAX_ARITY};
use crate::ops::operand::Claim;

/// What an operation on numbers does with `bool`.
#[derive(Clone, Copy)]
pub(super) enum OnBool {
    /// Works on 0 and 1, and gives `bool`.
    Same,
    Logical(Kernels),
    AsInt8,
    Refused,
}

#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// Computes in the common dtype.
    Number(Kernels, OnBool),
    /// Likewise, but refuses floats.
    Integer(Kernels, OnBool),
    /// Gives the common dtype, and computes in [`division::computed_in`] of it.
    Division(Kernels),
    /// Computes in the common dtype if that is a float, and in `float64` otherwise.
    Quotient(Kernels),
    /// Computes in the least float that holds each operand.
    Float(Kernels),
    /// Leaves integers as they are.
    Rounding(Kernels),
    /// Gives `bool` from the common dtype.
    Comparison(Kernels),
    /// A comparison with its operands the other way round.
    Converse(Kernels),
    /// Gives `bool` from a float, and the same answer for every integer.
    Predicate(Kernels, bool),
    /// Gives `bool` from the truth of each operand.
    Logical(Kernels),
    Composite(fn(&mut Step<'_>) -> Result<Value>),
}

impl Rule {
    /// The kernel, the dtype of the result, and whether the two operands swap, if all are of `dtype` and need no cast.
    #[inline]
    pub(super) fn direct_kernel(self, dtype: DType) -> Option<(Kernel, DType, bool)> {
        let (kernels, applies, result) = match self {
            Self::Number(kernels, _) => (kernels, true, dtype),
            Self::Integer(kernels, _) => (kernels, dtype.is_integer(), dtype),
            Self::Quotient(kernels) | Self::Float(kernels) | Self::Rounding(kernels) => {
                (kernels, dtype.is_float(), dtype)
            }
            Self::Comparison(kernels) | Self::Converse(kernels) => (kernels, true, DType::Bool),
            _ => return None,
        };
        (applies && dtype.computed_as() == dtype).then(|| (kernels(dtype), result, matches!(self, Self::Converse(_))))
    }
}

/// An operation being added to a program.
pub(super) struct Step<'a> {
    pub(super) program: &'a mut Program,
    pub(super) terms: &'a [&'a Term],
    pub(super) shape: &'a [usize],
    /// The dtype that the caller asked for.
    pub(super) asked: Option<DType>,
}

impl Elementwise {
    /// Adds the operation to `program`. The terms broadcast to `shape`.
    pub(crate) fn record(
        self,
        program: &mut Program,
        terms: &[&Term],
        shape: &[usize],
        asked: Option<DType>,
    ) -> Result<Value> {
        ensure!(terms.len() == self.arity(), Argument, "takes {} operands, not {}", self.arity(), terms.len());
        Step { program, terms, shape, asked }.follow(self.rule())
    }
}

impl Step<'_> {
    pub(super) fn follow(&mut self, rule: Rule) -> Result<Value> {
        let common = Term::common(self.terms);
        match rule {
            Rule::Number(kernels, on_bool) => self.on_numbers(kernels, self.dtype_or(common)?, on_bool),
            Rule::Integer(kernels, on_bool) => {
                let dtype = self.dtype_or(common)?;
                ensure!(!dtype.is_float(), DType, "needs integers, but the operands give {dtype}");
                self.on_numbers(kernels, dtype, on_bool)
            }
            Rule::Division(kernels) => {
                let dtype = self.numeric_dtype()?;
                self.through(kernels, dtype, division::computed_in(dtype))
            }
            Rule::Quotient(kernels) => self.on_numbers(kernels, self.float_or(common.float_or_double())?, OnBool::Same),
            Rule::Float(kernels) => self.on_numbers(kernels, self.float_or(self.least_float())?, OnBool::Same),
            Rule::Rounding(kernels) => match self.dtype_or(common)? {
                dtype if dtype.is_float() => self.on_numbers(kernels, dtype, OnBool::Same),
                dtype => self.terms[0].value(self.program, dtype),
            },
            Rule::Comparison(kernels) => self.compare(kernels, [self.terms[0], self.terms[1]]),
            Rule::Converse(kernels) => self.compare(kernels, [self.terms[1], self.terms[0]]),
            Rule::Predicate(kernels, _) if common.is_float() => self.test(kernels, self.terms, common),
            Rule::Predicate(_, answer) => {
                self.check_gives_bool().map(|()| self.program.constant(i32::from(answer), DType::Bool))
            }
            Rule::Logical(kernels) => {
                self.check_gives_bool()?;
                let mut operands = SmallVec::<[Value; MAX_ARITY]>::new();
                for term in self.terms {
                    operands.push(term.truth(self.program)?);
                }
                Ok(self.program.step(kernels(DType::Bool), &operands, DType::Bool))
            }
            Rule::Composite(record) => record(self),
        }
    }

    /// The dtype that was asked for, if every operand may be cast to it, and `natural` if none was.
    pub(super) fn dtype_or(&self, natural: DType) -> Result<DType> {
        let Some(asked) = self.asked else { return Ok(natural) };
        self.terms.iter().try_for_each(|term| term.check_castable(asked)).map(|()| asked)
    }

    fn float_or(&self, natural: DType) -> Result<DType> {
        self.asked.unwrap_or(natural).require_float()
    }

    pub(super) fn check_gives_bool(&self) -> Result<()> {
        let dtype = self.asked.unwrap_or(DType::Bool);
        ensure!(dtype == DType::Bool, DType, "gives bool, not {dtype}");
        Ok(())
    }

    fn least_float(&self) -> DType {
        let claims = || self.terms.iter().filter_map(|term| term.claim());
        let common = Term::common(self.terms);
        if common.is_float() || claims().any(|claim| claim.weak_kind.is_some()) {
            return common.least_float();
        }
        Claim::settle(&mut claims().map(|claim| Claim::typed(claim.dtype.least_float())))
    }

    pub(super) fn values(&mut self, terms: &[&Term], dtype: DType) -> Result<SmallVec<[Value; MAX_ARITY]>> {
        let mut values = SmallVec::new();
        for term in terms {
            values.push(term.value(self.program, dtype)?);
        }
        Ok(values)
    }

    pub(super) fn on_numbers(&mut self, kernels: Kernels, dtype: DType, on_bool: OnBool) -> Result<Value> {
        match on_bool {
            OnBool::Logical(logical) if dtype == DType::Bool => self.follow(Rule::Logical(logical)),
            OnBool::AsInt8 if dtype == DType::Bool && self.asked.is_none() => {
                self.on_numbers(kernels, DType::Int8, on_bool)
            }
            OnBool::AsInt8 | OnBool::Refused if dtype == DType::Bool => {
                Err(fault!(DType, "is not defined for bool: cast it, or use a logical operation"))
            }
            _ => self.values(self.terms, dtype).map(|operands| self.program.apply(kernels, &operands, dtype)),
        }
    }

    /// Rounds the operands to `dtype`, computes in the wider type `computed`, and rounds to `dtype` again.
    fn through(&mut self, kernels: Kernels, dtype: DType, computed: DType) -> Result<Value> {
        let operands = self.values(self.terms, dtype)?;
        let result = self.program.compute(kernels, &operands, computed, computed);
        Ok(self.program.cast(result, dtype))
    }

    pub(super) fn test(&mut self, kernels: Kernels, terms: &[&Term], dtype: DType) -> Result<Value> {
        self.check_gives_bool()?;
        let operands = self.values(terms, dtype)?;
        Ok(self.program.compute(kernels, &operands, dtype.computed_as(), DType::Bool))
    }

    /// Integers compare exactly, even where no dtype holds both.
    fn compare(&mut self, kernels: Kernels, terms: [&Term; 2]) -> Result<Value> {
        let common = Term::common(&terms);
        let is_float = |term: &&Term| term.claim().is_none_or(|claim| claim.kind() == Kind::Float);
        let has_typed = terms.iter().any(|term| matches!(term, Term::Typed(_)));
        if terms.iter().any(is_float)
            || !has_typed
            || (!common.is_float() && terms[0].fits(common)? && terms[1].fits(common)?)
        {
            return self.test(kernels, &terms, common);
        }
        let is_signed = |term: &Term| match term {
            Term::Typed(value) => Ok(value.dtype != DType::UInt64),
            Term::Weak(_) => term.fits(DType::Int64),
        };
        let signed = match (is_signed(terms[0])?, is_signed(terms[1])?) {
            (true, true) => return self.test(kernels, &terms, DType::Int64),
            (false, false) => return self.test(kernels, &terms, DType::UInt64),
            (first_is_signed, _) => usize::from(!first_is_signed),
        };
        let pair =
            [terms[signed].value(self.program, DType::Int64)?, terms[1 - signed].value(self.program, DType::UInt64)?];
        let mut sides = [self.program.constant(0, DType::Int64); 2];
        sides[signed] = self.program.step(logic::order_across_signs(), &pair, DType::Int64);
        self.test(kernels, &[&Term::Typed(sides[0]), &Term::Typed(sides[1])], DType::Int64)
    }
}
