//! Where elements meet a condition, and whether two arrays agree.

use smallvec::SmallVec;

use crate::array::NDArray;
use crate::dtype::{DType, Kind, Scalar};
use crate::error::{Result, ensure, named};
use crate::layout::{Axes, Order};
use crate::ops::operand::Operand;
use crate::ops::{Elementwise, Fusion, Reduce, Reduction, Traced};

/// A search of a whole array goes by slabs that grow between these lengths, so an early match costs little.
const SLAB_LENS: [usize; 2] = [1 << 12, 1 << 20];

/// What [`NDArray::first_index`] looks for. A value is weak, as in a comparison with a plain number.
///
/// NaN meets only `NotEqual`, `Nan` and `NonFinite`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Condition {
    /// `x == value`.
    Equal(Scalar),
    /// `x != value`.
    NotEqual(Scalar),
    /// `x < value`.
    Less(Scalar),
    /// `x <= value`.
    LessEqual(Scalar),
    /// `x > value`.
    Greater(Scalar),
    /// `x >= value`.
    GreaterEqual(Scalar),
    /// `abs(x) < value`.
    AbsLess(Scalar),
    /// `abs(x) <= value`.
    AbsLessEqual(Scalar),
    /// `abs(x) > value`.
    AbsGreater(Scalar),
    /// `abs(x) >= value`.
    AbsGreaterEqual(Scalar),
    /// `abs(x - value) <= eps`, or both are the same infinity.
    Near(Scalar, f64),
    /// `abs(x - value) > eps`.
    Far(Scalar, f64),
    /// NaN.
    Nan,
    /// Either infinity.
    Infinite,
    /// Neither NaN nor an infinity.
    Finite,
    /// NaN or an infinity.
    NonFinite,
}

fn check_eps(eps: f64) -> Result<()> {
    ensure!(eps >= 0.0, Argument, "eps is negative or NaN");
    Ok(())
}

/// Records whether `a` and `b` are at most `eps` apart.
fn within(fusion: &mut Fusion, a: Operand, b: Operand, eps: f64) -> Result<Traced> {
    check_eps(eps)?;
    // Going through floats would lose the last digits of 64-bit integers.
    let is_whole = |operand: &Operand| operand.claim().is_some_and(|claim| claim.kind() < Kind::Float);
    let is_exact = eps < 1.0 && is_whole(&a) && is_whole(&b);
    let operands: SmallVec<[Traced; 5]> =
        [a, b, 0.0.into(), eps.into(), false.into()].into_iter().map(|operand| fusion.input(operand)).collect();
    if is_exact {
        fusion.apply(Elementwise::Equal, &operands[..2], None)
    } else {
        fusion.apply(Elementwise::Isclose, &operands, None)
    }
}

/// Records `abs(x)`, as an unsigned type where a signed one would wrap its least value.
fn magnitude(fusion: &mut Fusion, x: Traced) -> Result<Traced> {
    let (size, dtype) = (fusion.apply(Elementwise::Abs, &[x], None)?, fusion.dtype(x)?);
    let is_twin = |other: &&DType| other.kind() == Kind::Unsigned && other.itemsize() == dtype.itemsize();
    match DType::ALL.iter().find(is_twin) {
        Some(&unsigned) if dtype.kind() == Kind::Signed => fusion.astype(size, unsigned),
        _ => Ok(size),
    }
}

impl Condition {
    /// Records whether each element of `array` meets this.
    fn trace(self, fusion: &mut Fusion, array: &NDArray) -> Result<Traced> {
        use Elementwise as Op;
        let x = fusion.input(array);
        let (comparison, left, value) = match self {
            Self::Equal(value) => (Op::Equal, x, value),
            Self::NotEqual(value) => (Op::NotEqual, x, value),
            Self::Less(value) => (Op::Less, x, value),
            Self::LessEqual(value) => (Op::LessEqual, x, value),
            Self::Greater(value) => (Op::Greater, x, value),
            Self::GreaterEqual(value) => (Op::GreaterEqual, x, value),
            Self::AbsLess(value) => (Op::Less, magnitude(fusion, x)?, value),
            Self::AbsLessEqual(value) => (Op::LessEqual, magnitude(fusion, x)?, value),
            Self::AbsGreater(value) => (Op::Greater, magnitude(fusion, x)?, value),
            Self::AbsGreaterEqual(value) => (Op::GreaterEqual, magnitude(fusion, x)?, value),
            Self::Near(value, eps) => return within(fusion, array.into(), value.into(), eps),
            Self::Far(value, eps) => {
                let (near, nan) = (within(fusion, array.into(), value.into(), eps)?, Self::Nan.trace(fusion, array)?);
                // No element is both near and NaN, so the two are equal where it is neither. Nothing is far from NaN.
                let neither = if value.to_f64().is_nan() { Op::LogicalAnd } else { Op::Equal };
                return fusion.apply(neither, &[near, nan], None);
            }
            Self::Nan => return fusion.apply(Op::Isnan, &[x], None),
            Self::Infinite => return fusion.apply(Op::Isinf, &[x], None),
            Self::Finite => return fusion.apply(Op::Isfinite, &[x], None),
            Self::NonFinite => (Op::Equal, Self::Finite.trace(fusion, array)?, false.into()),
        };
        let value = fusion.input(value);
        fusion.apply(comparison, &[left, value], None)
    }

    /// The first place along `axes` of `array` that meets this, counted from the other end if it `is_flipped`.
    fn locate(self, array: &NDArray, axes: Axes, is_flipped: bool) -> Result<NDArray> {
        let resolved = axes.resolve(array.ndim())?;
        let (count, shape) = (resolved.span(array.shape()), resolved.reduce_shape(array.shape(), false));
        let from_start = |place: usize| if is_flipped { count - 1 - place } else { place } as i32;
        let mut fusion = Fusion::new();
        let meets = self.trace(&mut fusion, array)?;
        if shape.is_empty() || count == 0 {
            let place = self.search(array)?.map_or(-1, from_start);
            return NDArray::full(&shape, place, DType::Int32, Order::C);
        }
        let along = Reduce::over(axes);
        let (is_met, places) =
            (fusion.fold(meets, Reduction::Any, &along)?, fusion.fold(meets, Reduction::Argmax, &along)?);
        let places = if is_flipped { places.negative()?.add(from_start(0))? } else { places };
        is_met.select(places, -1)
    }

    /// The first place in C order that meets this.
    fn search(self, array: &NDArray) -> Result<Option<usize>> {
        let mut first = 0;
        while first < array.size() {
            let slab = array.with_layout(array.layout().slab(first, first.clamp(SLAB_LENS[0], SLAB_LENS[1]))?);
            let mut fusion = Fusion::new();
            let meets = self.trace(&mut fusion, &slab)?;
            let mut reduce = |reduction| Ok(fusion.fold(meets, reduction, &Reduce::ALL)?.item()?.to_f64() as usize);
            if reduce(Reduction::Any)? != 0 {
                return reduce(Reduction::Argmax).map(|place| Some(first + place));
            }
            first += slab.size();
        }
        Ok(None)
    }
}

impl NDArray {
    /// The place of the first element that meets `condition`, counted in C order over `axes`, or −1; as `int32`.
    ///
    /// ```
    /// use ndlane::{Condition, NDArray};
    ///
    /// let a = NDArray::from_slice(&[1, 5, 7, 0, 2, 3], &[2, 3])?;
    /// assert_eq!(a.first_index(Condition::Greater(4.into()), 1)?.to_vec::<i32>()?, [1, -1]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn first_index(&self, condition: Condition, axes: impl Into<Axes>) -> Result<NDArray> {
        named("firstIndex", || condition.locate(self, axes.into(), false))
    }

    /// As [`first_index`](Self::first_index), for the last such element.
    pub fn last_index(&self, condition: Condition, axes: impl Into<Axes>) -> Result<NDArray> {
        let axes: Axes = axes.into();
        named("lastIndex", || condition.locate(&self.flip(axes.clone())?, axes, true))
    }

    /// Whether `other` has the same shape, and every value is within `eps` of its match. NaN equals nothing.
    pub fn equals(&self, other: impl Into<Operand>, eps: f64) -> Result<bool> {
        named("equals", || self.is_within(other.into(), eps))
    }

    fn is_within(&self, other: Operand, eps: f64) -> Result<bool> {
        check_eps(eps)?;
        if self.shape() != other.shape() {
            return Ok(false);
        }
        let mut fusion = Fusion::new();
        let agrees = within(&mut fusion, self.into(), other, eps)?;
        fusion.is_true_everywhere(agrees)
    }
}
