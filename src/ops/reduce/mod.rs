//! Reductions over any axes.

mod moments;
mod parts;
mod reducer;
mod runs;

use reducer::Reducer;

use super::destination::{check_out, store};
use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::{Program, Value};
use crate::error::{Result, ensure, named};
use crate::layout::{Axes, Order};

/// What a reduction works over, and what it gives. Anything that makes [`Axes`] also makes one.
///
/// ```
/// use ndlane::{NDArray, Reduce};
///
/// let a = NDArray::from_slice(&[1.0, 2.0, 3.0, 5.0], &[2, 2])?;
/// assert_eq!(a.sum(0)?.to_vec::<f64>()?, [4.0, 7.0]);
/// assert_eq!(a.var(Reduce::over(1).ddof(1.0).keepdims())?.shape(), [2, 1]);
/// # Ok::<(), ndlane::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reduce<'a> {
    pub(crate) axes: Axes,
    pub(crate) keepdims: bool,
    pub(crate) dtype: Option<DType>,
    pub(crate) out: Option<&'a NDArray>,
    pub(crate) ddof: f64,
    pub(crate) ord: f64,
}

impl<'a> Reduce<'a> {
    /// Over every axis.
    pub const ALL: Self = Self { axes: Axes::ALL, keepdims: false, dtype: None, out: None, ddof: 0.0, ord: 2.0 };

    /// Over `axes`.
    pub fn over(axes: impl Into<Axes>) -> Self {
        Self { axes: axes.into(), ..Self::ALL }
    }

    /// Keeps the reduced axes, with one element each.
    pub fn keepdims(self) -> Self {
        Self { keepdims: true, ..self }
    }

    /// Computes in `dtype`, and gives it.
    pub fn dtype(self, dtype: DType) -> Self {
        Self { dtype: Some(dtype), ..self }
    }

    /// Writes to `out`, which may have any layout and overlap the input. The cast to it is `same_kind`.
    pub fn out(self, out: &'a NDArray) -> Self {
        Self { out: Some(out), ..self }
    }

    /// Divides a variance by the count less `ddof`.
    pub fn ddof(self, ddof: f64) -> Self {
        Self { ddof, ..self }
    }

    /// Takes the norm of order `ord`, which is 2 by default.
    pub fn ord(self, ord: f64) -> Self {
        Self { ord, ..self }
    }
}

impl<T: Into<Axes>> From<T> for Reduce<'_> {
    fn from(axes: T) -> Self {
        Self::over(axes)
    }
}

type Recipe = fn(&mut Reducer<'_>, Value) -> Result<Value>;

macro_rules! reductions {
    ($($(#[$doc:meta])+ $variant:ident, $name:literal, $method:ident: $recipe:expr;)+) => {
        /// A reduction. Each is also a method of [`NDArray`]. Sums are pairwise along every axis.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Reduction {
            $($(#[$doc])+ $variant,)+
        }

        static TABLE: &[(&str, Recipe)] = &[$(($name, $recipe),)+];

        impl Reduction {
            /// Every reduction.
            pub const EACH: &[Reduction] = &[$(Self::$variant),+];
        }

        impl NDArray {$(
            $(#[$doc])+
            pub fn $method<'a>(&self, options: impl Into<Reduce<'a>>) -> Result<NDArray> {
                Reduction::$variant.apply(self, &options.into())
            }
        )+}
    };
}

reductions! {
    /// The sum: `int64` or `uint64` for integers.
    Sum, "sum", sum: |reducer, x| reducer.sum(x);
    /// The product: `int64` or `uint64` for integers.
    Prod, "prod", prod: |reducer, x| reducer.product(x);
    /// The mean: `float64` for integers, and NaN of nothing.
    Mean, "mean", mean: |reducer, x| reducer.mean(x, false);
    /// The least value, or NaN if there is one.
    Min, "min", min: |reducer, x| reducer.extreme(x, false, false);
    /// The greatest value, or NaN if there is one.
    Max, "max", max: |reducer, x| reducer.extreme(x, true, false);
    /// The variance.
    Var, "var", var: |reducer, x| reducer.spread(x, false, false);
    /// The standard deviation.
    Std, "std", std: |reducer, x| reducer.spread(x, true, false);
    /// Whether any value is non-zero.
    Any, "any", any: |reducer, x| reducer.truth(x, false);
    /// Whether every value is non-zero.
    All, "all", all: |reducer, x| reducer.truth(x, true);
    /// How many values are non-zero, as `int32`.
    CountNonzero, "countNonzero", count_nonzero: |reducer, x| reducer.count_nonzero(x);
    /// The place of the first least value or NaN, counted in C order over the axes, as `int32`.
    Argmin, "argmin", argmin: |reducer, x| reducer.locate(x, false);
    /// The place of the first greatest value or NaN, counted in C order over the axes, as `int32`.
    Argmax, "argmax", argmax: |reducer, x| reducer.locate(x, true);
    /// The vector norm.
    Norm, "norm", norm: |reducer, x| reducer.norm(x);
    /// `log(sum(exp(x)))`, without overflow in between: `float64` for integers, and −∞ of nothing.
    Logsumexp, "logsumexp", logsumexp: |reducer, x| reducer.log_sum_exp(x);
    /// The sum of the values that are not NaN.
    Nansum, "nansum", nansum: |reducer, x| reducer.sum_of_numbers(x);
    /// The mean of the values that are not NaN.
    Nanmean, "nanmean", nanmean: |reducer, x| reducer.mean(x, true);
    /// The least value that is not NaN.
    Nanmin, "nanmin", nanmin: |reducer, x| reducer.extreme(x, false, true);
    /// The greatest value that is not NaN.
    Nanmax, "nanmax", nanmax: |reducer, x| reducer.extreme(x, true, true);
    /// The standard deviation of the values that are not NaN.
    Nanstd, "nanstd", nanstd: |reducer, x| reducer.spread(x, true, true);
}

impl Reduction {
    /// The name in JavaScript and in errors.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].0
    }

    /// Reduces `array`.
    pub fn apply(self, array: &NDArray, options: &Reduce<'_>) -> Result<NDArray> {
        let mut program = Program::default();
        let value = program.input(array.clone());
        named(self.name(), || self.run(&mut program, value, array.shape(), options))
    }

    /// Reduces a value of `program`, which broadcasts to `shape`.
    pub(crate) fn run(
        self,
        program: &mut Program,
        value: Value,
        shape: &[usize],
        options: &Reduce<'_>,
    ) -> Result<NDArray> {
        let axes = options.axes.resolve(shape.len())?;
        let result = TABLE[self as usize].1(&mut Reducer::new(program, value, shape, axes, options), value)?;
        let asked = options.dtype.unwrap_or(result.dtype);
        ensure!(asked == result.dtype, DType, "gives {}, not {asked}", result.dtype);

        let (result_shape, with_unit_axes) =
            (axes.reduce_shape(shape, options.keepdims), axes.reduce_shape(shape, true));
        if let Some(out) = options.out {
            check_out(out, &result_shape, result.dtype)?;
            store(program, result, &with_unit_axes, Some(&out.reshaped(&with_unit_axes, Order::C)?))?;
            return Ok(out.clone());
        }
        // An input here is always an array that a fold has just made.
        let array = program.as_input(result).map_or_else(|| store(program, result, &with_unit_axes, None), Ok)?;
        array.reshaped(&result_shape, Order::C)
    }
}
