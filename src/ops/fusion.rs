//! Chains of element-wise operations that run block by block, with no intermediate arrays.

use smallvec::SmallVec;

use super::destination::store;
use super::elementwise::{Elementwise, Term};
use super::operand::{Form, Operand};
use super::reduce::{Reduce, Reduction};
use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::engine::Program;
use crate::error::{Result, ensure, fault, named};
use crate::layout::{Dims, broadcast_shapes, check_stretches, checked_size};

/// The fewest elements in a step for which a small operand of it repays a pass of its own.
const LEAST_REPEATING: usize = 8192;
/// The most scratch that holds such operands.
const MOST_HELD_BYTES: usize = 512 * 1024;

/// Element-wise operations that are recorded first and then run together, in cache.
///
/// Each step rounds to its own dtype, so [`run`](Self::run) gives the bits that separate calls would. A fusion has at
/// most 512 inputs and steps, and runs once.
///
/// ```
/// use ndlane::{Elementwise, Fusion, NDArray};
///
/// let x = NDArray::from_slice(&[-1.0_f32, 2.0], &[2])?;
/// let mut fusion = Fusion::new();
/// let operands = [fusion.input(&x), fusion.input(3.0)];
/// let tripled = fusion.apply(Elementwise::Multiply, &operands, None)?;
/// let result = fusion.apply(Elementwise::Relu, &[tripled], None)?;
/// assert_eq!(fusion.run(result, None)?.to_vec::<f32>()?, [0.0, 6.0]);
/// # Ok::<(), ndlane::Error>(())
/// ```
#[derive(Default)]
pub struct Fusion {
    program: Program,
    terms: SmallVec<[(Term, Dims<usize>); 4]>,
    held_bytes: usize,
}

/// A value of the [`Fusion`] that gave it. In any other it is refused, or stands for an unrelated value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traced(usize);

fn term(terms: &[(Term, Dims<usize>)], traced: Traced) -> Result<&(Term, Dims<usize>)> {
    terms.get(traced.0).ok_or_else(|| fault!(Argument, "the value belongs to another fusion"))
}

impl Fusion {
    /// The most operands and steps in one fusion.
    pub(crate) const MAX_TERMS: usize = 512;

    /// An empty fusion.
    pub fn new() -> Self {
        Self::default()
    }

    fn add(&mut self, term: Term, shape: Dims<usize>) -> Traced {
        self.terms.push((term, shape));
        Traced(self.terms.len() - 1)
    }

    /// Brings in an array or a plain value. An array has to keep its values until the fusion has run.
    pub fn input(&mut self, operand: impl Into<Operand>) -> Traced {
        self.add_operand(operand.into())
    }

    fn add_operand(&mut self, operand: Operand) -> Traced {
        let shape = Dims::from_slice(operand.shape());
        let term = match operand.0 {
            Form::Typed(array) => Term::Typed(self.program.input(array)),
            _ => Term::Weak(operand),
        };
        self.add(term, shape)
    }

    /// Records `operation`, computed in `dtype` if there is one.
    pub fn apply(&mut self, operation: Elementwise, operands: &[Traced], dtype: Option<DType>) -> Result<Traced> {
        named(operation.name(), || {
            ensure!(
                self.terms.len() < Self::MAX_TERMS,
                Argument,
                "has more than {} operands and steps",
                Self::MAX_TERMS
            );
            let mut shape = Dims::new();
            for &operand in operands {
                shape = broadcast_shapes(&shape, self.shape(operand)?)?;
            }
            let size = checked_size(&shape)?;
            if size >= LEAST_REPEATING {
                operands.iter().try_for_each(|&operand| self.hold_if_repeated(operand, size))?;
            }
            let terms: SmallVec<[&Term; 5]> = operands.iter().map(|operand| &self.terms[operand.0].0).collect();
            let value = operation.record(&mut self.program, &terms, &shape, dtype)?;
            drop(terms);
            Ok(self.add(Term::Typed(value), shape))
        })
    }

    /// Computes `traced` now if it is a step that a larger one of `size` would repeat, such as the root of a variance.
    fn hold_if_repeated(&mut self, traced: Traced, size: usize) -> Result<()> {
        if let (Term::Typed(value), shape) = &mut self.terms[traced.0]
            && self.program.is_step(*value)
            && let len = checked_size(shape)?
            && len <= (size / 2).min((MOST_HELD_BYTES - self.held_bytes) / value.dtype.itemsize())
        {
            let held = store(&mut self.program, *value, shape, None)?;
            self.held_bytes += len * value.dtype.itemsize();
            *value = self.program.input(held);
        }
        Ok(())
    }

    /// Records a cast, as [`NDArray::astype`] does one.
    pub fn astype(&mut self, traced: Traced, dtype: DType) -> Result<Traced> {
        named("astype", || {
            let (term, shape) = term(&self.terms, traced)?;
            let (value, shape) = (term.value(&mut self.program, dtype)?, shape.clone());
            Ok(self.add(Term::Typed(value), shape))
        })
    }

    /// The shape that `traced` would have as an array.
    pub fn shape(&self, traced: Traced) -> Result<&[usize]> {
        Ok(&term(&self.terms, traced)?.1)
    }

    /// The dtype that `traced` would have as an array.
    pub fn dtype(&self, traced: Traced) -> Result<DType> {
        Ok(Term::common(&[&term(&self.terms, traced)?.0]))
    }

    /// Computes `traced`, into `out` if there is one, which it has to broadcast to.
    pub fn run(mut self, traced: Traced, out: Option<&NDArray>) -> Result<NDArray> {
        self.compute(traced, out)
    }

    /// Computes a reduction of `traced`.
    ///
    /// ```
    /// use ndlane::{Elementwise, Fusion, NDArray, Reduction};
    ///
    /// let mut fusion = Fusion::new();
    /// let x = fusion.input(NDArray::from_slice(&[1.0, 2.0, 3.0, 4.0], &[2, 2])?);
    /// let squares = fusion.apply(Elementwise::Square, &[x], None)?;
    /// assert_eq!(fusion.reduce(squares, Reduction::Sum, 1)?.to_vec::<f64>()?, [5.0, 25.0]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn reduce<'a>(
        mut self,
        traced: Traced,
        reduction: Reduction,
        options: impl Into<Reduce<'a>>,
    ) -> Result<NDArray> {
        self.fold(traced, reduction, &options.into())
    }

    /// [`run`](Self::run) without the move. Afterwards an input that overlaps `out` may be a copy of its old values.
    pub(crate) fn compute(&mut self, traced: Traced, out: Option<&NDArray>) -> Result<NDArray> {
        named("fuse", || {
            let (term, shape) = term(&self.terms, traced)?;
            let value = term.value(&mut self.program, Term::common(&[term]))?;
            let full_shape = out.map_or(shape.as_slice(), NDArray::shape);
            check_stretches(shape, full_shape)?;
            store(&mut self.program, value, full_shape, out)
        })
    }

    /// [`reduce`](Self::reduce) without the move.
    pub(crate) fn fold(&mut self, traced: Traced, reduction: Reduction, options: &Reduce<'_>) -> Result<NDArray> {
        named(reduction.name(), || {
            let (term, shape) = term(&self.terms, traced)?;
            let value = term.value(&mut self.program, Term::common(&[term]))?;
            reduction.run(&mut self.program, value, shape, options)
        })
    }

    pub(crate) fn is_true_everywhere(&mut self, traced: Traced) -> Result<bool> {
        Ok(self.fold(traced, Reduction::All, &Reduce::ALL)?.item()? == Scalar::Bool(true))
    }
}
