//! A strided matrix, and copies between two layouts of one.

use std::marker::PhantomData;
use std::ops::Range;

use super::Factor;
use crate::kernels::kernel::Rows;
use crate::kernels::strided::{self, Extent};

/// Elements at any two strides. Each of them can be read for as long as `'a`.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a, T> {
    start: *mut T,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) row_stride: isize,
    pub(crate) column_stride: isize,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: reading is what a shared slice allows, and every way to write is unsafe.
unsafe impl<T: Sync> Sync for Matrix<'_, T> {}

impl<'a, T: Factor> Matrix<'a, T> {
    /// # Safety
    /// Every element must be valid for `'a`, and change only through this matrix.
    #[inline]
    pub(crate) unsafe fn new(start: *mut T, [rows, columns]: [usize; 2], strides: [isize; 2]) -> Self {
        // An axis of one element can have any stride, so it gets the one that the fast paths look for.
        let row_stride = if rows == 1 { 1 } else { strides[0] };
        let column_stride = if columns == 1 { 1 } else { strides[1] };
        Self { start, rows, columns, row_stride, column_stride, borrow: PhantomData }
    }

    /// Rows that start `stride` elements apart in `values`.
    #[inline]
    pub(crate) fn of(values: &'a [T], [rows, columns]: [usize; 2], stride: usize) -> Self {
        assert!(rows == 0 || (rows - 1) * stride + columns <= values.len());
        // SAFETY: the last element is in the slice.
        unsafe { Self::new(values.as_ptr().cast_mut(), [rows, columns], [stride as isize, 1]) }
    }

    /// As [`Self::of`], for writing.
    #[inline]
    pub(crate) fn of_mut(values: &'a mut [T], [rows, columns]: [usize; 2], stride: usize) -> Self {
        assert!(rows == 0 || (rows - 1) * stride + columns <= values.len());
        // SAFETY: the last element is in the slice.
        unsafe { Self::new(values.as_mut_ptr(), [rows, columns], [stride as isize, 1]) }
    }

    #[inline]
    pub(crate) fn transposed(self) -> Self {
        let Self { rows, columns, row_stride, column_stride, .. } = self;
        Self { rows: columns, columns: rows, row_stride: column_stride, column_stride: row_stride, ..self }
    }

    /// Where its rows start from `first` on, for the walks that count in bytes.
    #[inline(always)]
    pub(crate) fn rows_from(self, first: usize) -> Rows {
        Rows::new(self.at(first, 0).cast(), self.row_stride.wrapping_mul(size_of::<T>() as isize))
    }

    /// Whether the two are the very same elements.
    pub(crate) fn is(self, other: Self) -> bool {
        let facts = |of: Self| (of.start, of.rows, of.columns, of.row_stride, of.column_stride);
        facts(self) == facts(other)
    }

    #[inline(never)]
    pub(crate) fn block(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(rows.end <= self.rows && columns.end <= self.columns);
        Self { start: self.at(rows.start, columns.start), rows: rows.len(), columns: columns.len(), ..self }
    }

    /// # Safety
    /// As for [`Self::new`], of the elements that lie `offset` further.
    #[inline]
    pub(super) unsafe fn shifted(self, offset: isize) -> Self {
        Self { start: self.start.wrapping_offset(offset), ..self }
    }

    #[inline(always)]
    pub(super) fn at(self, row: usize, column: usize) -> *mut T {
        let offset = (row as isize).wrapping_mul(self.row_stride);
        self.start.wrapping_offset(offset.wrapping_add((column as isize).wrapping_mul(self.column_stride)))
    }

    #[inline(always)]
    pub(crate) fn get(self, row: usize, column: usize) -> T {
        assert!(row < self.rows && column < self.columns);
        // SAFETY: it is an element.
        unsafe { *self.at(row, column) }
    }

    /// A row of a matrix whose rows are contiguous.
    #[inline(always)]
    pub(crate) fn row(self, row: usize) -> &'a [T] {
        assert!(row < self.rows && self.column_stride == 1);
        // SAFETY: these are the elements of the row.
        unsafe { std::slice::from_raw_parts(self.at(row, 0), self.columns) }
    }

    /// This matrix if its rows are contiguous, and otherwise a copy in `room` whose rows are.
    #[inline(never)]
    pub(crate) fn with_contiguous_rows(self, room: &'a mut [T]) -> Self {
        if self.column_stride == 1 {
            return self;
        }
        self.copy_into(room, self.columns);
        Self::of(room, [self.rows, self.columns], self.columns)
    }

    /// Copies the rows to `stride` elements apart in `room`.
    #[inline(never)]
    pub(crate) fn copy_into(self, room: &mut [T], stride: usize) {
        // SAFETY: `room` is borrowed exclusively.
        unsafe { Matrix::of_mut(room, [self.rows, self.columns], stride).assign(self) }
    }

    /// Copies as many whole panels of so many columns as there are to `room`, one after the other. Returns their columns.
    #[inline(never)]
    pub(super) fn copy_into_panels(self, room: &mut [T], width: usize) -> usize {
        let panels = self.columns / width;
        let mut extents = [
            extent::<T>(panels, (self.rows * width) as isize, self.column_stride.wrapping_mul(width as isize)),
            extent::<T>(self.rows, width as isize, self.row_stride),
            extent::<T>(width, 1, self.column_stride),
        ];
        if let room @ [_, ..] = &mut room[..panels * self.rows * width] {
            // SAFETY: these are its elements, and `room` is borrowed exclusively.
            unsafe { strided::copy(size_of::<T>(), room.as_mut_ptr().cast(), self.start.cast(), &mut extents) };
        }
        panels * width
    }

    /// Copies `source`, which has the same shape.
    ///
    /// # Safety
    /// The elements must be writable, and in no other use.
    #[inline(never)]
    pub(crate) unsafe fn assign(self, source: Matrix<'_, T>) {
        assert!(self.rows == source.rows && self.columns == source.columns);
        let by_columns = self.columns == 1 || (self.column_stride != 1 && self.rows > 1 && self.row_stride == 1);
        let (target, source) = if by_columns { (self.transposed(), source.transposed()) } else { (self, source) };
        let is_short = (T::LANES..strided::HOST_COPY_FROM / size_of::<T>()).contains(&target.columns);
        let has_plain_rows = (target.column_stride, source.column_stride) == (1, 1) && is_short;
        // SAFETY: the shapes agree, and each function gets the strides and sizes that it asks for.
        unsafe { if has_plain_rows { copy_rows(target, source) } else { copy_any(target, source) } }
    }
}

/// An axis of a copy, from its strides in elements.
#[inline(always)]
pub(super) fn extent<T>(len: usize, target: isize, source: isize) -> Extent {
    let size = size_of::<T>() as isize;
    Extent { len, target: target.wrapping_mul(size), source: source.wrapping_mul(size) }
}

/// # Safety
/// A vector's worth of elements must be readable at `from`.
#[inline(always)]
pub(super) unsafe fn read<T: Factor>(from: *const T) -> T::Vector {
    // SAFETY: the caller's.
    unsafe { from.cast::<T::Vector>().read_unaligned() }
}

/// # Safety
/// A vector's worth of elements must be writable at `to`.
#[inline(always)]
pub(super) unsafe fn write<T: Factor>(to: *mut T, vector: T::Vector) {
    // SAFETY: the caller's.
    unsafe { to.cast::<T::Vector>().write_unaligned(vector) }
}

/// # Safety
/// As for [`Matrix::assign`]. Both have contiguous rows, no shorter than a vector.
#[inline(always)]
unsafe fn copy_rows<T: Factor>(target: Matrix<'_, T>, source: Matrix<'_, T>) {
    let last = target.columns - T::LANES;
    for row in 0..target.rows {
        let (to, from) = (target.at(row, 0), source.at(row, 0));
        // SAFETY: no vector starts after `last`. The last one may overlap the one before.
        let copy = |column: usize| unsafe { write(to.add(column), read(from.add(column))) };
        if last <= T::LANES {
            copy(0);
        } else if last <= 3 * T::LANES {
            (0..3).for_each(|vector| copy(last.min(vector * T::LANES)));
        } else {
            (0..last.div_ceil(T::LANES)).for_each(|vector| copy(vector * T::LANES));
        }
        copy(last);
    }
}

/// # Safety
/// As for [`Matrix::assign`].
unsafe fn copy_any<T: Factor>(target: Matrix<'_, T>, source: Matrix<'_, T>) {
    let mut extents = [
        extent::<T>(target.rows, target.row_stride, source.row_stride),
        extent::<T>(target.columns, target.column_stride, source.column_stride),
    ];
    if target.rows > 0 && target.columns > 0 {
        // SAFETY: the caller's, and a matrix lies in one allocation.
        unsafe { strided::copy(size_of::<T>(), target.start.cast(), source.start.cast(), &mut extents) };
    }
}
