//! The elements that indices pick, in one form for every way of indexing.

use super::positions::{IndexMode, positions};
use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::{Indexed, transfer};
use crate::error::{Result, ensure};
use crate::kernels::indexed::Transfer;
use crate::layout::{Dims, Layout, Order, broadcast_shapes, checked_size, resolve_axis};
use crate::ops::create::tabulate;

/// Elements of an array, arranged in `shape`.
pub(super) struct Selection {
    shape: Dims<usize>,
    /// The array, with the indexed axis cut down to its first element, so that it broadcasts to `shape`.
    starts: NDArray,
    /// How far along the indexed axis each element is. It broadcasts to `shape`.
    positions: NDArray,
    extent: usize,
    stride: isize,
}

impl Selection {
    /// The same `indices` in every lane along `axis`, whose place their axes take.
    pub(super) fn across(array: &NDArray, indices: &NDArray, axis: Option<isize>, mode: IndexMode) -> Result<Self> {
        if axis.is_none() && array.layout().step(Order::C).is_none() {
            return Self::scattered(array, &positions(indices, array.size(), None, mode)?);
        }
        let (array, along) = array.along(axis)?;
        let (extent, stride) = (array.shape()[along], array.strides()[along]);
        let (mut shape, mut strides) = (Dims::from_slice(array.shape()), Dims::from_slice(array.strides()));
        shape.remove(along);
        strides.remove(along);
        shape.insert_from_slice(along, indices.shape());
        strides.insert_from_slice(along, &Dims::from_elem(0, indices.ndim()));
        checked_size(&shape)?;
        let positions = positions(indices, extent, axis.map(|_| along), mode)?;
        let mut lifted = Dims::from_slice(indices.shape());
        lifted.resize(shape.len() - along, 1);
        let starts = array.with_layout(array.layout().derive(shape.clone(), strides, 0)?.without_repeats()?);
        Ok(Self { shape, starts, positions: positions.reshaped(&lifted, Order::C)?, extent, stride })
    }

    /// Flat positions in an array that no one stride walks: they become positions in its buffer.
    fn scattered(array: &NDArray, flat: &NDArray) -> Result<Self> {
        let (layout, listed): (&Layout, &[i32]) = (array.layout(), flat.elements());
        let offsets =
            tabulate(listed.len(), DType::Int32, |place| layout.locate_flat(listed[place as usize] as usize) as i32)?;
        let starts = array.with_layout(Layout::new(Dims::new(), Dims::new(), 0, layout.capacity(), Order::C)?);
        let (shape, positions) = (Dims::from_slice(flat.shape()), offsets.reshaped(flat.shape(), Order::C)?);
        Ok(Self { shape, starts, positions, extent: layout.capacity(), stride: 1 })
    }

    /// Each lane along `axis` at its own `indices`. The other axes broadcast.
    pub(super) fn by_lane(array: &NDArray, indices: &NDArray, axis: Option<isize>) -> Result<Self> {
        let rank = if axis.is_some() { array.ndim() } else { 1 };
        ensure!(
            indices.ndim() == rank,
            Shape,
            "the indices need {rank} axes, but their shape is {:?}",
            indices.shape()
        );
        let Some(axis) = axis else { return Self::across(array, indices, None, IndexMode::Raise) };
        let axis = resolve_axis(axis, rank)?;
        let (extent, stride) = (array.shape()[axis], array.strides()[axis]);
        let mut lanes = Dims::from_slice(array.shape());
        lanes[axis] = indices.shape()[axis];
        let shape = broadcast_shapes(&lanes, indices.shape())?;
        let positions = positions(indices, extent, Some(axis), IndexMode::Raise)?;
        Ok(Self { shape, starts: array.section(axis, 0..extent.min(1))?, positions, extent, stride })
    }

    pub(super) fn gather(&self) -> Result<NDArray> {
        let result = NDArray::unwritten(&self.shape, self.starts.dtype(), Order::C)?;
        self.run(Transfer::Load, &self.positions, &result);
        Ok(result)
    }

    /// Stores or adds `values`, which have the array's dtype, as if they and the indices had been copied first.
    pub(super) fn scatter(&self, how: Transfer, values: NDArray) -> Result<()> {
        self.starts.check_writable()?;
        checked_size(&self.shape)?;
        let surplus = values.ndim().saturating_sub(self.shape.len());
        let leading = values.shape()[..surplus].iter().take_while(|&&extent| extent == 1).count();
        let values = values.reshaped(&values.shape()[leading..], Order::C)?;
        let apart =
            |input: &NDArray| if input.buffer().is(self.starts.buffer()) { input.copy() } else { Ok(input.clone()) };
        self.run(how, &apart(&self.positions)?, &apart(&values)?.broadcast_to(&self.shape)?);
        Ok(())
    }

    fn run(&self, how: Transfer, positions: &NDArray, values: &NDArray) {
        let indexed = Indexed { starts: &self.starts, positions, extent: self.extent, stride: self.stride };
        // SAFETY: `positions` checked each one against the axis. What is written is a new array, or a writable one
        // that shares its buffer with no input.
        unsafe { transfer(how, &indexed, values) }
    }
}
