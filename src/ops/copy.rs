//! Copies and casts, into a new array or an existing one.

use std::ops::Range;

use super::operand::Operand;
use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::engine::{Program, map};
use crate::error::{Result, named};
use crate::layout::{Order, check_stretches};

/// The fewest elements that repay the views which move each pixel as one.
const WHOLE_PIXELS_FROM: usize = 2048;
/// The sizes of a view that may be copied, only to be read more quickly. A larger copy could run the heap out of room.
const COPIED_SIZES: Range<usize> = 4096..1 << 23;
const CACHE_LINE: usize = 64;
/// Loops that take one element at a time keep up with memory along so many, at a step of up to so many.
const LONG_WALK: usize = 64;
const SHORT_STEP: usize = 4;

impl NDArray {
    /// An independent, C-contiguous copy.
    pub fn copy(&self) -> Result<NDArray> {
        named("copy", || self.copy_as(self.dtype(), Order::C))
    }

    /// A C-contiguous copy as `dtype`.
    ///
    /// Integers wrap. A float that goes to an integer type truncates and saturates, and NaN gives 0.
    pub fn astype(&self, dtype: DType) -> Result<NDArray> {
        self.copy_as(dtype, Order::C)
    }

    /// A copy as `dtype` that is contiguous in `order`.
    pub fn copy_as(&self, dtype: DType, order: Order) -> Result<NDArray> {
        named("astype", || {
            let copy = NDArray::unwritten(self.shape(), dtype, order)?;
            copy.overwrite(self.clone())?;
            Ok(copy)
        })
    }

    /// This array if it is C-contiguous, and a copy otherwise.
    pub fn ascontiguousarray(&self) -> Result<NDArray> {
        named("ascontiguousarray", || self.contiguous_as(self.dtype(), Order::C))
    }

    /// This array if it is F-contiguous, and a copy in F order otherwise.
    pub fn asfortranarray(&self) -> Result<NDArray> {
        named("asfortranarray", || self.contiguous_as(self.dtype(), Order::F))
    }

    /// This array if it is of `dtype` and contiguous in `order`, and such a copy otherwise.
    pub(crate) fn contiguous_as(&self, dtype: DType, order: Order) -> Result<NDArray> {
        let is_ready = self.dtype() == dtype && self.layout().is_contiguous(order);
        if is_ready { Ok(self.clone()) } else { self.copy_as(dtype, order) }
    }

    /// Whether a copy of this array moves whole cache lines without a plan.
    pub(super) fn has_long_runs(&self) -> bool {
        let (len, step) = self.layout().run();
        self.is_c_contiguous() || step == 1 && len >= CACHE_LINE / self.itemsize()
    }

    /// Whether a walk in C order keeps turning, or leaps, as along a transpose or some channels of an image.
    pub(super) fn is_scattered(&self) -> bool {
        let (len, step) = self.layout().run();
        len < LONG_WALK || step.unsigned_abs() > SHORT_STEP
    }

    /// Whether its rows are adjacent elements that start close together, so that they can be shuffled where they lie.
    pub(super) fn has_near_pixels(&self) -> bool {
        matches!(self.strides(), [.., 1..=16, 1])
    }

    /// This array, or a copy if it `is_slow` to read and there is room. A plain copy has vectors for every layout.
    pub(super) fn copied_if(&self, is_slow: bool) -> Result<NDArray> {
        if is_slow && COPIED_SIZES.contains(&self.size()) { self.ascontiguousarray() } else { Ok(self.clone()) }
    }

    /// A copy with one axis, of the elements walked in `order`.
    pub fn flatten(&self, order: Order) -> Result<NDArray> {
        named("flatten", || {
            // The second reshape only stores the order that every new vector has.
            self.copy_as(self.dtype(), order)?.reshaped(&[self.size()], order)?.reshaped(&[self.size()], Order::C)
        })
    }

    /// Overwrites the elements with `source`, which is broadcast, and cast as by [`astype`](Self::astype).
    pub fn assign(&self, source: impl Into<Operand>) -> Result<()> {
        named("assign", || self.assign_operand(source.into()))
    }

    fn assign_operand(&self, source: Operand) -> Result<()> {
        self.check_writable()?;
        let source = source.into_typed(self.dtype())?;
        // NumPy lets the source have more axes than the target, as long as they are leading unit ones.
        let surplus =
            source.shape().iter().take(source.ndim().saturating_sub(self.ndim())).take_while(|&&len| len == 1);
        let kept = surplus.count()..source.ndim();
        let source = if kept.start > 0 { source.with_layout(source.layout().select_axes(kept)?) } else { source };
        check_stretches(source.shape(), self.shape())?;
        self.overwrite(source)
    }

    /// Sets every element to `value`.
    pub fn fill(&self, value: impl Into<Scalar>) -> Result<()> {
        named("fill", || self.assign_operand(value.into().into()))
    }

    /// The view with one element for each row, if that is a run as wide as one, as the channels of a pixel may be.
    fn as_pixels(&self) -> Option<NDArray> {
        let (&channels @ 2..=8, &1) = (self.shape().last()?, self.strides().last()?) else { return None };
        let bytes = channels * self.itemsize();
        self.view([DType::UInt16, DType::UInt32, DType::UInt64].into_iter().find(|wide| wide.itemsize() == bytes)?).ok()
    }

    fn overwrite(&self, source: NDArray) -> Result<()> {
        if self.size() >= WHOLE_PIXELS_FROM
            && self.dtype() == source.dtype()
            && let (Some(target), Some(source)) = (self.as_pixels(), source.as_pixels())
        {
            return target.overwrite(source);
        }
        let mut program = Program::default();
        let source = program.input(source);
        let value = program.cast(source, self.dtype());
        map(&mut program, value, self)
    }
}
