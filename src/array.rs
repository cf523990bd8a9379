//! The array: a buffer, a layout in it, and a dtype.

use std::mem::ManuallyDrop;
use std::rc::Rc;

use bytemuck::Pod;

use crate::buffer::Buffer;
use crate::dtype::{DType, Scalar};
use crate::error::{Result, ensure};
use crate::layout::{Layout, Order};

/// An N-dimensional array, or a view of one.
///
/// As in NumPy, views and clones share their elements, and a write through one shows in the others. No
/// reference to the elements is ever lent out and an array stays on the thread that made it, so safe code
/// can neither alias nor race. [`NDArray::copy`] makes an independent array.
///
/// # Operators
///
/// `+ - * /`, their assigning forms and negation take arrays, references to them and plain numbers. An array that is
/// passed by value lends its buffer to the result if nothing else shares it. An operator panics where its method, such
/// as [`NDArray::add`] or [`NDArray::addi`], gives an error.
#[derive(Clone)]
pub struct NDArray(ManuallyDrop<Rc<Parts>>);

/// Out of line, since every early return in every operation drops arrays.
impl Drop for NDArray {
    #[inline(never)]
    fn drop(&mut self) {
        // SAFETY: the pointer is not used again.
        unsafe { ManuallyDrop::drop(&mut self.0) }
    }
}

/// Kept behind a pointer, so that an array is one word to move, to clone and to return.
struct Parts {
    buffer: Buffer,
    layout: Layout,
    dtype: DType,
    writable: bool,
}

impl NDArray {
    /// Lays an array over a buffer. A writable one must not overlap itself.
    #[inline(never)]
    pub(crate) fn from_parts(buffer: Buffer, layout: Layout, dtype: DType, writable: bool) -> Self {
        assert!(layout.capacity() as u64 * dtype.itemsize() as u64 <= buffer.len() as u64);
        Self(ManuallyDrop::new(Rc::new(Parts { buffer, layout, dtype, writable })))
    }

    /// A new array, whose every element the caller writes before anything reads it.
    #[inline(never)]
    pub(crate) fn unwritten(shape: &[usize], dtype: DType, order: Order) -> Result<Self> {
        let layout = Layout::contiguous(shape, order)?;
        let buffer = Buffer::unwritten(layout.size() as u64 * dtype.itemsize() as u64)?;
        Ok(Self::from_parts(buffer, layout, dtype, true))
    }

    /// A new C-contiguous array, whose every element `write` sets through a slice of `T`.
    pub(crate) fn build<T: Pod>(
        shape: &[usize],
        dtype: DType,
        write: impl FnOnce(&mut [T]) -> Result<()>,
    ) -> Result<Self> {
        let array = Self::unwritten(shape, dtype, Order::C)?;
        // SAFETY: nothing else knows the new buffer.
        write(unsafe { array.storage_mut() })?;
        Ok(array)
    }

    /// A 0-d array of the element in the low bytes of `bits`.
    pub(crate) fn from_bits(bits: u64, dtype: DType) -> Result<Self> {
        Self::build(&[], dtype, |bytes: &mut [u8]| {
            bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
            Ok(())
        })
    }

    /// A view with a layout that was derived from this array's and overlaps itself no more than that does.
    #[inline(never)]
    pub(crate) fn with_layout(&self, layout: Layout) -> Self {
        Self::from_parts(self.0.buffer.clone(), layout, self.0.dtype, self.0.writable)
    }

    /// The same bits as another dtype of the same width.
    #[inline(never)]
    pub(crate) fn reinterpreted(&self, dtype: DType) -> Self {
        if dtype == self.dtype() {
            return self.clone();
        }
        Self::from_parts(self.0.buffer.clone(), self.0.layout.clone(), dtype, self.0.writable)
    }

    pub(crate) fn read_only(self) -> Self {
        Self::from_parts(self.0.buffer.clone(), self.0.layout.clone(), self.0.dtype, false)
    }

    /// Whether another array, be it a clone, has this one's buffer.
    pub(crate) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1 || self.0.buffer.is_shared()
    }

    /// The extent of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.0.layout.shape()
    }

    /// The distance between neighbours along each axis, in elements.
    #[inline]
    pub fn strides(&self) -> &[isize] {
        self.0.layout.strides()
    }

    /// The number of axes.
    pub fn ndim(&self) -> usize {
        self.shape().len()
    }

    /// The number of elements.
    pub fn size(&self) -> usize {
        self.0.layout.size()
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.0.dtype
    }

    /// The bytes in one element.
    pub fn itemsize(&self) -> usize {
        self.0.dtype.itemsize()
    }

    /// The bytes that a copy would take.
    pub fn nbytes(&self) -> u64 {
        self.size() as u64 * self.itemsize() as u64
    }

    /// The stored order. A view inherits it, unless it is contiguous only in the other order.
    pub fn order(&self) -> Order {
        self.0.layout.order()
    }

    /// The constant step of a walk in [`order`](Self::order), or 0: ND4J's element-wise stride.
    pub fn ews(&self) -> isize {
        self.0.layout.step(self.order()).unwrap_or(0)
    }

    /// Whether the elements are adjacent in C order.
    #[inline(always)]
    pub fn is_c_contiguous(&self) -> bool {
        self.0.layout.is_contiguous(Order::C)
    }

    /// Whether the elements are adjacent in F order.
    pub fn is_f_contiguous(&self) -> bool {
        self.0.layout.is_contiguous(Order::F)
    }

    /// False for a broadcast view, one whose elements overlap, and views of those.
    pub fn is_writable(&self) -> bool {
        self.0.writable
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        ensure!(self.0.writable, Argument, "the target is a read-only view (broadcast or overlapping): copy it first");
        Ok(())
    }

    pub(crate) fn check_has_rows(&self) -> Result<()> {
        ensure!(self.ndim() >= 2, Shape, "needs at least 2 axes, but the shape is {:?}", self.shape());
        Ok(())
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        &self.0.buffer
    }

    /// The address of the element whose indices are all 0.
    #[inline]
    pub(crate) fn origin(&self) -> *mut u8 {
        self.0.buffer.start().wrapping_add(self.0.layout.offset() * self.itemsize())
    }

    /// Whether the spans of the two arrays meet. Interleaved ones may, and share no element.
    #[inline]
    pub(crate) fn may_overlap(&self, other: &NDArray) -> bool {
        self.0.buffer.is(&other.0.buffer) && {
            let (own, other) = (self.0.layout.byte_span(self.itemsize()), other.0.layout.byte_span(other.itemsize()));
            own.start.max(other.start) < own.end.min(other.end)
        }
    }

    /// The whole buffer, which [`Layout::offset`] and the strides index. Write no array that shares it meanwhile.
    pub(crate) fn storage<T: Pod>(&self) -> &[T] {
        // SAFETY: a buffer is aligned for a vector, and any bits are a `T`.
        unsafe { std::slice::from_raw_parts(self.0.buffer.start().cast(), self.0.buffer.len() / size_of::<T>()) }
    }

    /// The whole buffer, for writing.
    ///
    /// # Safety
    /// Nothing else may read or write the buffer while the slice is in use.
    #[allow(clippy::mut_from_ref)]
    pub(crate) unsafe fn storage_mut<T: Pod>(&self) -> &mut [T] {
        // SAFETY: as for `storage`, and the caller has the buffer alone.
        unsafe { std::slice::from_raw_parts_mut(self.0.buffer.start().cast(), self.0.buffer.len() / size_of::<T>()) }
    }

    /// The elements of a contiguous array in memory order; as bytes, if `T` is `u8`.
    pub(crate) fn elements<T: Pod>(&self) -> &[T] {
        &self.storage()[self.element_range::<T>()]
    }

    /// Where [`elements`](Self::elements) lie in [`storage`](Self::storage).
    pub(crate) fn element_range<T>(&self) -> std::ops::Range<usize> {
        debug_assert!(self.is_c_contiguous() || self.is_f_contiguous());
        let bytes = self.0.layout.byte_span(self.itemsize());
        bytes.start / size_of::<T>()..bytes.end / size_of::<T>()
    }

    /// The element at an offset that the layout gave.
    pub(crate) fn read(&self, offset: usize) -> Scalar {
        let mut bits = [0; 8];
        bits[..self.itemsize()].copy_from_slice(&self.storage()[offset * self.itemsize()..][..self.itemsize()]);
        Scalar::from_bits(u64::from_le_bytes(bits), self.0.dtype)
    }

    /// Casts `value` into the element at an offset that the layout gave.
    pub(crate) fn write(&self, offset: usize, value: Scalar) {
        let bits = value.to_bits(self.0.dtype).to_le_bytes();
        // SAFETY: the slice is gone before anything else can touch the buffer.
        let bytes: &mut [u8] = unsafe { self.storage_mut() };
        bytes[offset * self.itemsize()..][..self.itemsize()].copy_from_slice(&bits[..self.itemsize()]);
    }
}

impl std::fmt::Debug for NDArray {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "NDArray({}, shape {:?}, strides {:?})", self.0.dtype, self.shape(), self.strides())
    }
}
