//! Softmax and layer normalisation.

use super::destination::{check_out, store};
use super::elementwise::Output;
use super::operand::{Form, Operand, common_dtype};
use super::reduce::{Reduce, Reduction};
use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::{Lines, Program};
use crate::error::{Result, ensure, named};
use crate::kernels::elementwise::{arithmetic, float};
use crate::kernels::normalise::{Normalisation, SHORT};
use crate::layout::{Order, check_stretches, resolve_axis};
use crate::parallel;

/// The longest line that a softmax keeps in cache.
const LONGEST: usize = 1 << 18;
/// The most elements for which gathering strided lines costs less than setting up several passes.
const MOST_GATHERED: usize = 1 << 12;

impl NDArray {
    /// `exp(x) / sum(exp(x))` along `axis`, without overflow: `float64` for integers.
    ///
    /// A line that has NaN or +∞, or only −∞, gives NaN throughout.
    ///
    /// ```
    /// use ndlane::{NDArray, Output};
    ///
    /// let logits = NDArray::from_slice(&[900.0, 900.0, 0.0, f64::NEG_INFINITY], &[4])?;
    /// assert_eq!(logits.softmax(-1, Output::NEW)?.to_vec::<f64>()?, [0.5, 0.5, 0.0, 0.0]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn softmax(&self, axis: isize, output: Output<'_>) -> Result<NDArray> {
        named("softmax", || self.soften(Normalisation::Softmax, axis, output))
    }

    /// The logarithm of [`softmax`](Self::softmax), which stays finite where that underflows.
    pub fn log_softmax(&self, axis: isize, output: Output<'_>) -> Result<NDArray> {
        named("logSoftmax", || self.soften(Normalisation::LogSoftmax, axis, output))
    }

    /// `(x - mean) / sqrt(variance + eps) * scale + bias` along the last axis, with the population variance.
    ///
    /// `scale` and `bias` have one value, or one for each column, or are [`Operand::NONE`].
    pub fn layer_norm(
        &self,
        scale: impl Into<Operand>,
        bias: impl Into<Operand>,
        eps: f64,
        output: Output<'_>,
    ) -> Result<NDArray> {
        let operands = [self.into(), scale.into(), bias.into()];
        named("layerNorm", || self.normalise_layer(&operands, eps, output))
    }

    fn normalise_layer(&self, operands: &[Operand; 3], eps: f64, output: Output<'_>) -> Result<NDArray> {
        ensure!(eps >= 0.0, Argument, "eps is negative or NaN");
        let axis = resolve_axis(-1, self.ndim())?;
        let len = self.shape()[axis];
        for operand in &operands[1..] {
            let leading_units = operand.shape().iter().take_while(|&&extent| extent == 1).count();
            check_stretches(&operand.shape()[leading_units..], &[len])?;
        }
        let (computed, result) = self.float_result(common_dtype(operands), output)?;
        if result.size() == 0 {
            return Ok(result);
        }
        let columns = |operand: &Operand, default: i32| {
            let values = match operand.0 {
                Form::Omitted => Operand::from(default).to_array(computed)?,
                _ => operand.to_array(computed)?,
            };
            let repeats = if len <= SHORT { 16 / computed.itemsize() } else { 1 };
            if repeats == 1 && values.size() == len && values.is_c_contiguous() && !values.may_overlap(&result) {
                return Ok(values);
            }
            NDArray::full(&[len, repeats], values.reshaped(&[values.size(), 1], Order::C)?, computed, Order::C)
        };
        let (scale, bias) = (columns(&operands[1], 1)?, columns(&operands[2], 0)?);
        let kernel = Normalisation::Layer { scale: scale.elements(), bias: bias.elements(), eps };
        self.normalise_lines(kernel, axis, computed, &result).map(|()| result)
    }

    /// The dtype to compute in, and the array for the result, given the dtype that the operands promote to.
    fn float_result(&self, promoted: DType, output: Output<'_>) -> Result<(DType, NDArray)> {
        let dtype = output.dtype.unwrap_or(promoted.float_or_double());
        ensure!(dtype.is_float(), DType, "computes in floats, not in {dtype}");
        let result = match output.out {
            Some(out) => check_out(out, self.shape(), dtype).map(|()| out.clone())?,
            None => NDArray::unwritten(self.shape(), dtype, Order::C)?,
        };
        Ok((dtype.computed_as(), result))
    }

    fn soften(&self, kernel: Normalisation<'_>, axis: isize, output: Output<'_>) -> Result<NDArray> {
        let axis = resolve_axis(axis, self.ndim())?;
        let (computed, result) = self.float_result(self.dtype(), output)?;
        if result.size() == 0 {
            return Ok(result);
        }
        let is_adjacent = self.strides()[axis] == 1 || self.shape()[axis] == 1;
        if is_adjacent && self.shape()[axis] <= LONGEST || self.size() <= MOST_GATHERED {
            return self.normalise_lines(kernel, axis, computed, &result).map(|()| result);
        }
        // Other lines take a pass over the array for each step, in the order of memory.
        let (mut program, along) = (Program::default(), Reduce::over(axis as isize).keepdims());
        let [x, greatest] = [self.clone(), self.max(along.clone())?].map(|array| program.input(array));
        let shifted = program.apply(arithmetic::subtract, &[x, greatest], computed);
        let weights = program.apply(float::exp, &[shifted], computed);
        let value = if matches!(kernel, Normalisation::Softmax) {
            // The caller's `out` stays as it is until nothing can fail.
            let room = Some(&result).filter(|result| output.out.is_none() && result.dtype() == computed);
            let weights = store(&mut program, weights, self.shape(), room)?;
            let share = weights.sum(along)?.reciprocal()?;
            program = Program::default();
            let factors = [weights, share].map(|array| program.input(array));
            program.apply(arithmetic::multiply, &factors, computed)
        } else {
            let total = Reduction::Sum.run(&mut program, weights, self.shape(), &along)?;
            let excess = program.input(total.log()?);
            program.apply(arithmetic::subtract, &[shifted, excess], computed)
        };
        store(&mut program, value, self.shape(), Some(&result))
    }

    fn normalise_lines(&self, kernel: Normalisation<'_>, axis: usize, dtype: DType, result: &NDArray) -> Result<()> {
        let (len, size) = (self.shape()[axis], dtype.itemsize() as u64);
        let lines = Lines::along(axis, &[(self, dtype), (result, dtype)])?;
        let threads = parallel::threads_for(self.size() as u64 * kernel.cost() * size / 4);
        lines.run(threads, &[], &|block| kernel.apply(dtype, block.input, block.outputs[0], len))
    }
}
