//! Patterns written in place, into any layout.

use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::engine::{Program, map};
use crate::error::{Result, named};
use crate::kernels::elementwise::arithmetic;
use crate::layout::{Order, contiguous_strides};
use crate::ops::diagonals::upper_mask;

/// The most elements that [`NDArray::fill_linspace`] numbers at a time. Their numbers stay in cache.
const SLAB_LEN: usize = 1 << 16;

/// The elements on one side of a diagonal, without the diagonal itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// Those above it.
    Upper,
    /// Those below it.
    Lower,
}

impl NDArray {
    /// Sets the elements whose indices are all equal to 1, and the others to 0.
    pub fn set_identity(&self) -> Result<()> {
        named("setIdentity", || {
            self.check_has_rows()?;
            self.fill(0)?;
            let step = self.strides().iter().fold(0_isize, |step, &stride| step.wrapping_add(stride));
            for index in 0..self.shape().iter().copied().min().unwrap_or(0) {
                self.write(self.layout().offset().wrapping_add_signed(index as isize * step), 1.into());
            }
            Ok(())
        })
    }

    /// Sets element number `i` in C order to `start + i * step`.
    ///
    /// Integers going to an integer dtype are exact, and have to fit it. All else is computed in `float64`, and
    /// cast as by [`astype`](Self::astype).
    pub fn fill_linspace(&self, start: impl Into<Scalar>, step: impl Into<Scalar>) -> Result<()> {
        named("fillLinspace", || self.fill_steps(start.into(), step.into()))
    }

    fn fill_steps(&self, start: Scalar, step: Scalar) -> Result<()> {
        self.check_writable()?;
        let computed = match (start, step) {
            (Scalar::Int(first), Scalar::Int(step)) if self.dtype().is_integer() && self.size() > 0 => {
                // A longer step fits no dtype either, and this one's product cannot overflow.
                let last = first.saturating_add(step.clamp(-1 << 96, 1 << 96) * (self.size() as i128 - 1));
                start.check_fits(self.dtype()).and(Scalar::Int(last).check_fits(self.dtype()))?;
                // Arithmetic wraps, so 32 bits give the right low bits of every narrower result.
                if self.itemsize() == 8 { DType::Int64 } else { DType::Int32 }
            }
            _ => DType::Float64,
        };
        let numbers = NDArray::arange(0, self.size().min(SLAB_LEN) as i32, 1, computed)?;
        let mut first = 0;
        while first < self.size() {
            let slab = self.with_layout(self.layout().slab(first, SLAB_LEN)?);
            let mut program = Program::default();
            let strides = contiguous_strides(slab.shape(), Order::C);
            let in_slab =
                program.input(numbers.with_layout(numbers.layout().derive(slab.shape().into(), strides, 0)?));
            let [before, step, start] = [(first as i32).into(), step, start].map(|x| program.constant(x, computed));
            let index = program.apply(arithmetic::add, &[in_slab, before], computed);
            let distance = program.apply(arithmetic::multiply, &[index, step], computed);
            let value = program.apply(arithmetic::add, &[distance, start], computed);
            let value = program.cast(value, self.dtype());
            map(&mut program, value, &slab)?;
            first += slab.size();
        }
        Ok(())
    }

    /// Sets one side of diagonal `k` of the last two axes to `value`. Diagonal 0 is the main one; 1 is above it.
    pub fn fill_triangle(&self, value: impl Into<Scalar>, side: Triangle, k: isize) -> Result<()> {
        named("fillTriangle", || self.fill_side(value.into(), side, k))
    }

    fn fill_side(&self, value: Scalar, side: Triangle, k: isize) -> Result<()> {
        self.check_has_rows()?;
        self.check_writable()?;
        value.check_fits(self.dtype())?;
        if self.size() == 0 {
            return Ok(());
        }
        let mut program = Program::default();
        let (new, old) = (program.constant(value, self.dtype()), program.input(self.clone()));
        let (first_upper, upper, lower) = match side {
            Triangle::Upper => ((k as i64).saturating_add(1), new, old),
            Triangle::Lower => (k as i64, old, new),
        };
        let is_upper = program.input(upper_mask(self.shape(), first_upper)?);
        let result = program.select(is_upper, upper, lower);
        map(&mut program, result, self)
    }
}
