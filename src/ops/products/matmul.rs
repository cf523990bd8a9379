//! The matrix product, with vectors, batches and a bias.

use smallvec::SmallVec;

use super::widening::{in_bands, widened, write_widened};
use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::{Result, ensure, fault, named};
use crate::kernels::gemm::{self, Batch, BatchAxis, Elements, Factor, Matrix, Product};
use crate::layout::{Dims, broadcast_shapes, check_stretches};
use crate::ops::destination::check_out;
use crate::ops::elementwise::{Elementwise, Output};
use crate::ops::operand::{Form, Operand, common_dtype};

impl NDArray {
    /// The matrix product, as NumPy's: the last two axes are matrices and the others broadcast. A vector is a
    /// row on the left and a column on the right.
    ///
    /// ```
    /// use ndlane::NDArray;
    ///
    /// let a = NDArray::from_slice(&[1.0, 2.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(a.matmul(a.t()?)?.to_vec::<f64>()?, [5.0, 11.0, 11.0, 25.0]);
    /// # Ok::<(), ndlane::Error>(())
    /// ```
    pub fn matmul(&self, other: impl Into<Operand>) -> Result<NDArray> {
        self.matmul_with(other, Operand::NONE, None)
    }

    /// The matrix product plus `bias`, which broadcasts to it and may be [`Operand::NONE`].
    pub fn matmul_with(
        &self,
        other: impl Into<Operand>,
        bias: impl Into<Operand>,
        out: Option<&NDArray>,
    ) -> Result<NDArray> {
        Self::matmul_operands([self.into(), other.into(), bias.into()], out)
    }

    /// The same, where the left operand may be weak too.
    pub(crate) fn matmul_operands(operands: [Operand; 3], out: Option<&NDArray>) -> Result<NDArray> {
        named("matmul", || matmul(operands, out))
    }
}

/// `a · b + bias`.
fn matmul(mut operands: [Operand; 3], out: Option<&NDArray>) -> Result<NDArray> {
    operands.iter_mut().for_each(|operand| operand.aim_at(out));
    let dtype = common_dtype(&operands);
    let [a, b, bias] = operands;
    let shape = product_shape(a.shape(), b.shape())?;
    check_stretches(bias.shape(), &shape)?;
    let (computed, has_bias) = (multiplied_as(dtype), !matches!(bias.0, Form::Omitted));
    let (a, b) = (a.into_typed(dtype)?, b.into_typed(dtype)?);
    if has_bias && !dtype.is_float() {
        out.map(|out| check_out(out, &shape, dtype)).transpose()?;
        let product = matmul([widened(a, dtype)?.into(), widened(b, dtype)?.into(), Operand::NONE], None)?;
        return Elementwise::Add.apply(&[product.into(), bias], Output { dtype: Some(dtype), out });
    }
    let bias = has_bias.then(|| widened(bias.into_typed(dtype)?, computed)?.broadcast_to(&shape)).transpose()?;
    let multiply = if computed.itemsize() == 4 { multiply::<f32> } else { multiply::<f64> };
    let free = [
        (a.ndim() > 1).then(|| [a.ndim() - 2, shape.len() - b.ndim().min(2)]),
        (b.ndim() > 1).then(|| [b.ndim() - 1, shape.len() - 1]),
    ];
    write_widened(&shape, [dtype, computed], out, &[&a, &b, bias.as_ref().unwrap_or(&b)], &|c| {
        in_bands([&a, &b], free, computed, [c, bias.as_ref().unwrap_or(c)], &|[a, b], [c, bias]| {
            // SAFETY: all four have the dtype `computed`, their shapes were checked, and `c` overlaps no other.
            unsafe { multiply(&Operands { a, b, bias: has_bias.then_some(bias), c }) }
        })
    })
}

fn product_shape(a: &[usize], b: &[usize]) -> Result<Dims<usize>> {
    ensure!(!a.is_empty() && !b.is_empty(), Shape, "shapes {a:?} and {b:?} need an axis each: use multiply to scale");
    let ((a_batch, a_matrix), (b_batch, b_matrix)) =
        (a.split_at(a.len().saturating_sub(2)), b.split_at(b.len().saturating_sub(2)));
    let (columns, rows) = (a_matrix[a_matrix.len() - 1], b_matrix[0]);
    ensure!(columns == rows, Shape, "shapes {a:?} and {b:?} do not multiply ({columns} columns vs {rows} rows)");
    let mut shape = broadcast_shapes(a_batch, b_batch)
        .map_err(|_| fault!(Shape, "the batch axes of shapes {a:?} and {b:?} do not broadcast"))?;
    shape.extend_from_slice(&a_matrix[..a_matrix.len() - 1]);
    shape.extend_from_slice(&b_matrix[1..]);
    Ok(shape)
}

/// Narrow integers wrap the same in 32 bits, and a count of true pairs cannot wrap in them.
fn multiplied_as(dtype: DType) -> DType {
    if !dtype.is_float() && dtype.itemsize() < 4 { DType::Int32 } else { dtype.computed_as() }
}

/// The arrays of `c = a · b + bias`.
struct Operands<'a> {
    a: &'a NDArray,
    b: &'a NDArray,
    bias: Option<&'a NDArray>,
    c: &'a NDArray,
}

impl Operands<'_> {
    /// The rows, depth and columns of one product, the strides of each matrix, and the axes of the batch.
    #[inline(never)]
    fn geometry(&self) -> ([usize; 3], [[isize; 2]; 4], SmallVec<[BatchAxis; 4]>) {
        let Self { a, b, bias, c } = *self;
        let (has_rows, has_columns) = (a.ndim() > 1, b.ndim() > 1);
        let batch_rank = c.ndim() - usize::from(has_rows) - usize::from(has_columns);
        let matrix_axes = [has_rows.then_some(batch_rank), has_columns.then(|| c.ndim() - 1)];
        let [rows, columns] = matrix_axes.map(|axis| axis.map_or(1, |axis| c.shape()[axis]));
        let of_input = |input: &NDArray, axis| input.layout().broadcast_stride(axis, batch_rank + 2);
        let of_bias = |axis| bias.map_or(0, |bias| bias.layout().broadcast_stride(axis, c.ndim()));
        let [a_strides, mut b_strides] = [a, b].map(|input| [0, 1].map(|axis| of_input(input, batch_rank + axis)));
        if !has_columns {
            b_strides.reverse();
        }
        let strides = [
            a_strides,
            b_strides,
            matrix_axes.map(|axis| axis.map_or(0, of_bias)),
            matrix_axes.map(|axis| axis.map_or(0, |axis| c.strides()[axis])),
        ];
        let batch_axis = |axis| BatchAxis {
            len: c.shape()[axis],
            strides: [of_input(a, axis), of_input(b, axis), of_bias(axis), c.strides()[axis]],
        };
        ([rows, a.shape()[a.ndim() - 1], columns], strides, (0..batch_rank).map(batch_axis).collect())
    }
}

/// # Safety
/// The arrays have one dtype, as wide as `T`, and their shapes fit. `c` is writable and overlaps none of the others.
unsafe fn multiply<T: Factor>(operands: &Operands<'_>) -> Result<()> {
    if operands.c.size() == 0 {
        return Ok(());
    }
    let ([rows, depth, columns], strides, axes) = operands.geometry();
    // SAFETY: these are the arrays' own elements, which their layouts keep inside their buffers.
    let batch = unsafe {
        let matrix = |array: &NDArray, shape, strides| Matrix::<T>::new(array.origin().cast(), shape, strides);
        let first = Product {
            a: matrix(operands.a, [rows, depth], strides[0]),
            b: matrix(operands.b, [depth, columns], strides[1]),
            bias: operands.bias.map(|bias| matrix(bias, [rows, columns], strides[2])),
            c: matrix(operands.c, [rows, columns], strides[3]),
        };
        Batch::new(first, &axes)
    };
    gemm::multiply(batch, if operands.c.dtype().is_float() { Elements::Floats } else { Elements::Integers })
}
