//! Axes and indices as users write them.

use super::Dims;
use crate::error::{Result, ensure, fault};

/// The axes that an operation works over: `..` for all, one number, or a list. Negative ones count from the end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Axes(Option<Dims<isize>>);

impl From<std::ops::RangeFull> for Axes {
    fn from(_: std::ops::RangeFull) -> Self {
        Self(None)
    }
}

impl From<isize> for Axes {
    fn from(axis: isize) -> Self {
        [axis].into()
    }
}

impl From<&[isize]> for Axes {
    fn from(axes: &[isize]) -> Self {
        Self(Some(Dims::from_slice(axes)))
    }
}

impl<const N: usize> From<[isize; N]> for Axes {
    fn from(axes: [isize; N]) -> Self {
        axes.as_slice().into()
    }
}

impl Axes {
    /// Every axis.
    pub const ALL: Axes = Axes(None);

    pub(crate) fn is_all(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn resolve(&self, rank: usize) -> Result<AxisSet> {
        self.0.as_ref().map_or(Ok(AxisSet::all(rank)), |axes| AxisSet::resolve(axes, rank))
    }
}

/// Distinct axes that are in range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct AxisSet(u64);

impl AxisSet {
    pub(crate) fn all(rank: usize) -> Self {
        Self((1 << rank) - 1)
    }

    pub(crate) fn resolve(axes: &[isize], rank: usize) -> Result<Self> {
        ensure!(rank <= super::MAX_RANK, Shape, "{rank} axes are more than the limit of {}", super::MAX_RANK);
        let mut set = Self::default();
        for &axis in axes {
            let axis = resolve_axis(axis, rank)?;
            ensure!(!set.contains(axis), Argument, "axis {axis} is repeated in {axes:?}");
            set.0 |= 1 << axis;
        }
        Ok(set)
    }

    pub(crate) fn contains(self, axis: usize) -> bool {
        self.0 >> axis & 1 == 1
    }

    /// The other axes of an array of `rank`.
    pub(crate) fn complement(self, rank: usize) -> Self {
        Self(Self::all(rank).0 & !self.0)
    }

    /// Those that are `wanted`.
    pub(crate) fn filter(self, wanted: impl Fn(usize) -> bool) -> Self {
        Self(self.iter().fold(0, |bits, axis| bits | u64::from(wanted(axis)) << axis))
    }

    /// The axes in rising order.
    pub(crate) fn iter(self) -> impl Iterator<Item = usize> + Clone {
        (0..(u64::BITS - self.0.leading_zeros()) as usize).filter(move |&axis| self.contains(axis))
    }

    /// How many elements of `shape` these axes span.
    pub(crate) fn span(self, shape: &[usize]) -> usize {
        self.iter().map(|axis| shape[axis]).product()
    }

    /// What is left of `shape` when these axes are reduced.
    pub(crate) fn reduce_shape(self, shape: &[usize], keepdims: bool) -> Dims<usize> {
        let extent = |axis| if self.contains(axis) { keepdims.then_some(1) } else { Some(shape[axis]) };
        (0..shape.len()).filter_map(extent).collect()
    }
}

fn from_either_end(index: isize, len: usize) -> Option<usize> {
    Some(if index < 0 { len.wrapping_add_signed(index) } else { index as usize }).filter(|&index| index < len)
}

/// An axis of an array of `rank`, counted from the start.
pub(crate) fn resolve_axis(axis: isize, rank: usize) -> Result<usize> {
    from_either_end(axis, rank).ok_or_else(|| fault!(Index, "axis {axis} is out of range for an array of {rank} axes"))
}

/// An index along `axis`, counted from the start.
pub(crate) fn resolve_index(index: isize, extent: usize, axis: usize) -> Result<usize> {
    from_either_end(index, extent)
        .ok_or_else(|| fault!(Index, "index {index} is out of range for axis {axis} of size {extent}"))
}

/// An index among `count` `things`, counted from the start.
pub(crate) fn resolve_place(index: isize, count: usize, things: &str) -> Result<usize> {
    from_either_end(index, count).ok_or_else(|| fault!(Index, "index {index} is out of range for {count} {things}"))
}
