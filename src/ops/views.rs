//! Views: other layouts over the same elements. Making one copies nothing.

use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::{Result, ensure, fault, named};
use crate::layout::{Axes, AxisSet, Dims, Layout, Order, Slice, resolve_axis};

impl NDArray {
    pub(crate) fn view_by(
        &self,
        operation: &'static str,
        layout: impl FnOnce(&Layout) -> Result<Layout>,
    ) -> Result<NDArray> {
        named(operation, || Ok(self.with_layout(layout(self.layout())?)))
    }

    /// The view that `specs` select. Axes past the last of them are kept whole.
    pub fn slice(&self, specs: &[Slice]) -> Result<NDArray> {
        self.view_by("slice", |layout| layout.slice(specs))
    }

    /// The same elements in C order under `shape`, where one extent may be −1: a view if strides allow, else a copy.
    pub fn reshape(&self, shape: &[isize]) -> Result<NDArray> {
        self.reshape_with(shape, Order::C, None)
    }

    /// Reshapes in `order`. `copy` insists on a copy, or on a view, which is an error if there can be none.
    pub fn reshape_with(&self, shape: &[isize], order: Order, copy: Option<bool>) -> Result<NDArray> {
        named("reshape", || {
            let shape = self.layout().infer_shape(shape)?;
            match copy {
                None => self.reshaped(&shape, order),
                Some(true) => self.copy_as(self.dtype(), order)?.reshaped(&shape, order),
                Some(false) => {
                    self.layout().reshape(&shape, order)?.map(|layout| self.with_layout(layout)).ok_or_else(|| {
                        fault!(
                            Shape,
                            "shape {:?} with strides {:?} cannot be seen as {shape:?} without a copy",
                            self.shape(),
                            self.strides()
                        )
                    })
                }
            }
        })
    }

    /// The same elements under a `shape` of the same size: a view if strides allow, else a copy.
    pub(crate) fn reshaped(&self, shape: &[usize], order: Order) -> Result<NDArray> {
        match self.layout().reshape(shape, order)? {
            Some(layout) => Ok(self.with_layout(layout)),
            None => self.copy_as(self.dtype(), order)?.reshaped(shape, order),
        }
    }

    /// The elements in `order` along one contiguous axis: a view if they lie so, else a copy.
    pub fn ravel(&self, order: Order) -> Result<NDArray> {
        named("ravel", || self.contiguous_as(self.dtype(), order)?.reshaped(&[self.size()], order))
    }

    /// The view whose axis `i` is `axes[i]` of this array.
    pub fn transpose(&self, axes: &[isize]) -> Result<NDArray> {
        self.view_by("transpose", |layout| {
            let rank = self.ndim();
            ensure!(axes.len() == rank, Argument, "axes {axes:?} do not list each of {rank} axes");
            AxisSet::resolve(axes, rank)?;
            layout.select_axes(axes.iter().map(|&axis| axis.rem_euclid(rank as isize) as usize))
        })
    }

    /// The view with the axes in reverse order.
    pub fn t(&self) -> Result<NDArray> {
        self.view_by("transpose", |layout| layout.select_axes((0..self.ndim()).rev()))
    }

    /// The view with two axes exchanged.
    pub fn swapaxes(&self, first: isize, second: isize) -> Result<NDArray> {
        self.view_by("swapaxes", |layout| {
            let mut axes: Dims<usize> = (0..self.ndim()).collect();
            axes.swap(resolve_axis(first, self.ndim())?, resolve_axis(second, self.ndim())?);
            layout.select_axes(axes)
        })
    }

    /// The view with the `source` axes moved to `destination`, and the others in their order.
    pub fn moveaxis(&self, source: &[isize], destination: &[isize]) -> Result<NDArray> {
        self.view_by("moveaxis", |layout| {
            let rank = self.ndim();
            ensure!(
                source.len() == destination.len(),
                Argument,
                "axes {source:?} and {destination:?} differ in number"
            );
            let (moved, taken) = (AxisSet::resolve(source, rank)?, AxisSet::resolve(destination, rank)?);
            let mut axes = Dims::from_elem(0, rank);
            for (&from, &to) in source.iter().zip(destination) {
                axes[resolve_axis(to, rank)?] = resolve_axis(from, rank)?;
            }
            taken.complement(rank).iter().zip(moved.complement(rank).iter()).for_each(|(to, from)| axes[to] = from);
            layout.select_axes(axes)
        })
    }

    /// The view without the unit `axes`; with `..`, without every unit axis.
    pub fn squeeze(&self, axes: impl Into<Axes>) -> Result<NDArray> {
        let axes: Axes = axes.into();
        self.view_by("squeeze", |layout| {
            let (listed, shape) = (axes.resolve(self.ndim())?, self.shape());
            if let Some(axis) = listed.iter().find(|&axis| shape[axis] != 1 && !axes.is_all()) {
                return Err(fault!(Shape, "axis {axis} of shape {shape:?} is not a unit axis"));
            }
            layout.select_axes((0..shape.len()).filter(|&axis| !listed.contains(axis) || shape[axis] != 1))
        })
    }

    /// The view with unit axes at `axes`, which are places in the result.
    pub fn expand_dims(&self, axes: &[isize]) -> Result<NDArray> {
        named("expandDims", || {
            let rank = self.ndim() + axes.len();
            let mut shape = Dims::from_slice(self.shape());
            AxisSet::resolve(axes, rank)?.iter().for_each(|axis| shape.insert(axis, 1));
            self.reshaped(&shape, self.order())
        })
    }

    /// The view that runs backwards along `axes`.
    pub fn flip(&self, axes: impl Into<Axes>) -> Result<NDArray> {
        let axes: Axes = axes.into();
        self.view_by("flip", |layout| {
            let flipped = axes.resolve(self.ndim())?;
            let spec =
                |axis| Slice::Range { start: None, stop: None, step: if flipped.contains(axis) { -1 } else { 1 } };
            layout.slice(&(0..self.ndim()).map(spec).collect::<Dims<_>>())
        })
    }

    /// The read-only view that repeats this array up to `shape`.
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<NDArray> {
        self.view_by("broadcastTo", |layout| layout.broadcast_to(shape)).map(NDArray::read_only)
    }

    /// The view with any `shape` and `strides`, whose first element is `offset` past this array's.
    ///
    /// It has to stay within the buffer, and is read-only if its elements overlap.
    pub fn as_strided(&self, shape: &[usize], strides: &[isize], offset: isize) -> Result<NDArray> {
        named("asStrided", || {
            let layout = self.layout().derive(Dims::from_slice(shape), Dims::from_slice(strides), offset as i64)?;
            let overlaps = layout.overlaps_itself()?;
            let view = self.with_layout(layout);
            Ok(if overlaps { view.read_only() } else { view })
        })
    }

    /// The view of the same bytes as `dtype`. Another width changes the last axis, which has to be contiguous.
    pub fn view(&self, dtype: DType) -> Result<NDArray> {
        named("view", || {
            let (old, new) = (self.itemsize() as i64, dtype.itemsize() as i64);
            if old == new {
                return Ok(self.reinterpreted(dtype));
            }
            let refusal = |cause| fault!(Shape, "cannot see {self:?} as {dtype}: {cause}");
            let (mut shape, mut strides) = (Dims::from_slice(self.shape()), Dims::from_slice(self.strides()));
            let (Some(last), Some(last_stride)) = (shape.last_mut(), strides.last_mut()) else {
                return Err(refusal("it has no axis"));
            };
            if *last_stride != 1 && *last > 1 && self.size() > 0 {
                return Err(refusal("its last axis is not contiguous"));
            }
            let rescale = |count: i64| {
                let whole = (count * old % new == 0).then(|| i32::try_from(count * old / new).ok()).flatten();
                whole.ok_or_else(|| refusal("its rows are not aligned, whole elements of that"))
            };
            (*last, *last_stride) = (rescale(*last as i64)? as usize, 1);
            for (stride, &extent) in strides.iter_mut().zip(&shape[..shape.len() - 1]) {
                let is_used = extent > 1 && self.size() > 0;
                *stride = rescale(*stride as i64).or_else(|error| if is_used { Err(error) } else { Ok(0) })? as isize;
            }
            let (offset, capacity) = (rescale(self.layout().offset() as i64)?, self.buffer().len() / dtype.itemsize());
            let layout = Layout::new(shape, strides, offset.into(), capacity, self.order())?;
            Ok(NDArray::from_parts(self.buffer().clone(), layout, dtype, self.is_writable()))
        })
    }

    /// Whether the two arrays have an element's bytes in common.
    pub fn shares_memory(&self, other: &NDArray) -> Result<bool> {
        named("sharesMemory", || {
            Ok(self.may_overlap(other)
                && self.layout().shares_bytes(self.itemsize(), other.layout(), other.itemsize())?)
        })
    }
}
