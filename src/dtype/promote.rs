//! NumPy 2's promotion and casting rules.

use super::{DType, Kind};
use crate::error::{Result, ensure};

impl DType {
    /// The least dtype that holds the values of both, as `numpy.promote_types`.
    #[inline]
    pub fn promote(self, other: DType) -> DType {
        if self == other {
            return self;
        }
        let (low, high) = if self.kind() <= other.kind() { (self, other) } else { (other, self) };
        let wider = |a: DType, b: DType| if a.itemsize() > b.itemsize() { a } else { b };
        match (low.kind(), high.kind()) {
            (Kind::Bool, _) => high,
            (Kind::Float, _) if low.is_half() && high.is_half() => Self::Float32,
            (_, Kind::Float) => wider(low.least_float(), high),
            (Kind::Unsigned, Kind::Signed) => match low.itemsize() {
                1 => wider(Self::Int16, high),
                2 => wider(Self::Int32, high),
                4 => Self::Int64,
                _ => Self::Float64,
            },
            _ => wider(low, high),
        }
    }

    /// The float type in which NumPy takes a function such as `sqrt` of this type.
    pub(crate) fn least_float(self) -> DType {
        match self.itemsize() {
            _ if self.is_float() => self,
            1 => Self::Float16,
            2 => Self::Float32,
            _ => Self::Float64,
        }
    }

    /// This type if it is a float, and `float64` otherwise: the type of a quotient or a mean.
    pub(crate) fn float_or_double(self) -> DType {
        if self.is_float() { self } else { Self::Float64 }
    }

    /// The type of a sum or a product of this type.
    pub(crate) fn of_sum(self) -> DType {
        match self.kind() {
            Kind::Bool | Kind::Signed => Self::Int64,
            Kind::Unsigned => Self::UInt64,
            Kind::Float => self,
        }
    }

    /// Whether NumPy's `same_kind` rule allows a cast to `target`.
    pub(crate) fn casts_within_kind_to(self, target: DType) -> bool {
        self.kind() <= target.kind()
    }

    /// Makes sure that a result of this type may be stored in an array of `target`.
    pub(crate) fn check_stores_in(self, target: DType) -> Result<()> {
        ensure!(self.casts_within_kind_to(target), DType, "cannot store a result of {self} in {target} (same_kind)");
        Ok(())
    }

    /// This type, for an operation that has no form in integers.
    pub(crate) fn require_float(self) -> Result<DType> {
        ensure!(self.is_float(), DType, "computes in floats, not in {self}");
        Ok(self)
    }
}
