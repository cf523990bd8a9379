//! What is to be computed: the operands of one product, and a batch of them.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Factor, Matrix, piece};
use crate::simd::{Vector, inlined, update};

/// The operands of `c = a · b + bias`. The bias has the shape of `c`, with any strides.
#[derive(Clone, Copy)]
pub(crate) struct Product<'a, T> {
    pub(crate) a: Matrix<'a, T>,
    pub(crate) b: Matrix<'a, T>,
    pub(crate) bias: Option<Matrix<'a, T>>,
    pub(crate) c: Matrix<'a, T>,
}

/// Finished sums on their way to `c`.
pub(crate) struct Sums<'a, T> {
    pub(crate) rows: Range<usize>,
    pub(crate) columns: Range<usize>,
    /// From one row of `values` to the next. A [`Finish`] gets whole vectors, whose last lanes may be spare.
    pub(crate) stride: usize,
    pub(crate) values: &'a mut [T],
}

/// Changes sums before they are written. It has to keep a symmetric product so.
pub(crate) type Finish<'a, T> = &'a (dyn Fn(Sums<'_, T>) + Sync);

impl<T: Factor> Product<'_, T> {
    /// The same product as `cᵀ = bᵀ · aᵀ + biasᵀ`.
    #[inline(never)]
    pub(crate) fn transposed(self) -> Self {
        let Self { a, b, bias, c } = self;
        Self { a: b.transposed(), b: a.transposed(), bias: bias.map(Matrix::transposed), c: c.transposed() }
    }

    /// Whether it is a matrix times its own transpose.
    pub(super) fn is_symmetric(&self) -> bool {
        self.bias.is_none() && self.a.is(self.b.transposed())
    }

    /// Copies the part of a block of a symmetric `c` that lies below all of its `columns` to its mirror image.
    ///
    /// # Safety
    /// That image must be the caller's to write.
    #[inline(never)]
    pub(super) unsafe fn mirror(&self, rows: Range<usize>, columns: Range<usize>) {
        let below = rows.start.max(columns.end)..rows.end;
        // SAFETY: the caller's.
        unsafe { self.c.transposed().block(below.clone(), columns.clone()).assign(self.c.block(below, columns)) };
    }

    /// Adds the bias to `sums`, finishes them and writes them to `c`.
    ///
    /// # Safety
    /// That block of `c` must be the caller's to write.
    pub(super) unsafe fn write(&self, sums: Sums<'_, T>, finish: Option<Finish<'_, T>>) {
        let Sums { rows, columns, stride, values } = sums;
        if let Some(bias) = self.bias {
            add_bias(values, stride, bias.block(rows.clone(), columns.clone()));
        }
        let c = self.c.block(rows.clone(), columns.clone());
        if let Some(finish) = finish {
            finish(Sums { rows, columns, stride, values });
        }
        // SAFETY: the caller's.
        unsafe { c.assign(Matrix::of(values, [c.rows, c.columns], stride)) };
    }
}

fn add_bias<T: Factor>(sums: &mut [T], stride: usize, bias: Matrix<'_, T>) {
    for (row, sums) in sums.chunks_exact_mut(stride).take(bias.rows).enumerate() {
        match bias.column_stride {
            0 => {
                let bias = bias.get(row, 0).splat();
                let mut vectors = sums.chunks_exact_mut(T::LANES);
                vectors.by_ref().for_each(|sums| (T::Vector::load(sums) + bias).store(sums));
                vectors.into_remainder().iter_mut().for_each(|sum| *sum = *sum + bias.lane(0));
            }
            1 => update(sums, bias.row(row), |sum, bias| sum + bias),
            _ => (0..bias.columns).for_each(|column| sums[column] = sums[column] + bias.get(row, column)),
        }
    }
}

/// An axis along which a product repeats.
#[derive(Clone, Copy)]
pub(crate) struct BatchAxis {
    pub(crate) len: usize,
    /// The strides of `a`, `b`, the bias and `c`.
    pub(crate) strides: [isize; 4],
}

/// Products of one shape, at regular offsets.
#[derive(Clone)]
pub(crate) struct Batch<'a, T> {
    pub(super) first: Product<'a, T>,
    /// Innermost first.
    pub(super) axes: SmallVec<[BatchAxis; 4]>,
}

impl<'a, T: Factor> Batch<'a, T> {
    /// Repeats `first` along `axes`, which come outermost first. Where an axis only adds rows or
    /// columns, as with one weight matrix for many inputs, the products become one larger product.
    ///
    /// # Safety
    /// At every offset, the matrices must be valid as for [`Matrix::new`]. The elements of all the `c`
    /// must be writable, distinct, and in no other use for `'a`.
    #[inline(never)]
    pub(crate) unsafe fn new(first: Product<'a, T>, axes: &[BatchAxis]) -> Self {
        let Product { a, b, bias, c } = first;
        assert!(a.columns == b.rows && (a.rows, b.columns) == (c.rows, c.columns));
        assert!(bias.is_none_or(|bias| (bias.rows, bias.columns) == (c.rows, c.columns)));
        let mut batch = Self { first, axes: SmallVec::new() };
        for &axis in axes.iter().rev().filter(|axis| axis.len != 1) {
            if let Some(taller) = with_more_rows(batch.first, axis) {
                batch.first = taller;
            } else if let Some(wider) = with_more_rows(batch.first.transposed(), axis.transposed()) {
                batch.first = wider.transposed();
            } else {
                batch.axes.push(axis);
            }
        }
        batch
    }

    #[inline(never)]
    pub(super) fn len(&self) -> usize {
        self.axes.iter().map(|axis| axis.len).product()
    }

    #[inline(never)]
    pub(super) fn get(&self, mut index: usize) -> Product<'a, T> {
        let mut offsets = [0; 4];
        for axis in &self.axes {
            let position = (index % axis.len) as isize;
            offsets = std::array::from_fn(|operand| offsets[operand] + position * axis.strides[operand]);
            index /= axis.len;
        }
        // SAFETY: these are the offsets of a member.
        unsafe { self.first.shifted(offsets) }
    }

    /// The innermost axis. A lone product has one of a single member.
    pub(super) fn inner(&self) -> BatchAxis {
        self.axes.first().copied().unwrap_or(BatchAxis { len: 1, strides: [0; 4] })
    }

    /// Cuts the batch into groups of at most `width` members, each along the innermost axis.
    ///
    /// Returns their count, and a function from the index of one to its first member and the axis that it lies along.
    #[inline(always)]
    pub(super) fn groups(&self, width: usize) -> (usize, impl Fn(usize) -> (Product<'a, T>, BatchAxis)) {
        let inner = self.inner();
        let pieces = inner.len.div_ceil(width);
        let group = inlined(
            #[inline(always)]
            move |index: usize| {
                let members = piece(index % pieces, width, inner.len);
                (self.get(index / pieces * inner.len + members.start), BatchAxis { len: members.len(), ..inner })
            },
        );
        (self.len() / inner.len * pieces, group)
    }

    #[inline(never)]
    pub(super) fn transpose(&mut self) {
        self.first = self.first.transposed();
        self.axes.iter_mut().for_each(|axis| *axis = axis.transposed());
    }
}

impl<T: Factor> Product<'_, T> {
    /// # Safety
    /// The offsets must lead to another member of the batch.
    #[inline]
    pub(super) unsafe fn shifted(self, [a, b, bias, c]: [isize; 4]) -> Self {
        // SAFETY: the caller's.
        unsafe {
            let bias = self.bias.map(|matrix| matrix.shifted(bias));
            Self { a: self.a.shifted(a), b: self.b.shifted(b), bias, c: self.c.shifted(c) }
        }
    }
}

impl BatchAxis {
    fn transposed(self) -> Self {
        let [a, b, bias, c] = self.strides;
        Self { strides: [b, a, bias, c], ..self }
    }
}

/// The products along `axis` as one, if they share `b` and their rows follow each other evenly.
#[inline(never)]
fn with_more_rows<'a, T: Factor>(product: Product<'a, T>, axis: BatchAxis) -> Option<Product<'a, T>> {
    let extend = |matrix: Matrix<'a, T>, stride: isize| {
        let row_stride = if matrix.rows == 1 { stride } else { matrix.row_stride };
        let shape = [matrix.rows * axis.len, matrix.columns];
        // SAFETY: with even strides, these are the elements of the matrices along the axis.
        (row_stride.checked_mul(matrix.rows as isize) == Some(stride))
            .then(|| unsafe { Matrix::new(matrix.at(0, 0), shape, [row_stride, matrix.column_stride]) })
    };
    let [a, 0, bias, c] = axis.strides else { return None };
    let bias = match product.bias {
        Some(matrix) => Some(extend(matrix, bias)?),
        None => None,
    };
    Some(Product { a: extend(product.a, a)?, b: product.b, bias, c: extend(product.c, c)? })
}
