//! The untyped planner: the axes of an index space, ordered, merged and cut into tiles.

use std::mem::MaybeUninit;
use std::ops::Range;

use smallvec::SmallVec;

use crate::array::NDArray;
use crate::kernels::kernel::CHUNK;
use crate::kernels::strided::Extent;
use crate::layout::{Dims, MAX_RANK};
use crate::parallel;

/// One axis of the index space, which has several elements.
pub(super) struct Axis {
    pub(super) len: usize,
    /// How many of its elements a tile spans.
    pub(super) tile: usize,
    /// The stride of each operand, in bytes.
    pub(super) strides: SmallVec<[isize; 4]>,
}

impl Axis {
    /// Whether a step along this axis takes `operand` just past the end of `inner`.
    pub(super) fn follows(&self, inner: &Self, operand: usize) -> bool {
        self.strides[operand] as i64 == inner.strides[operand] as i64 * inner.len as i64
    }
}

pub(super) type Axes = SmallVec<[Axis; 4]>;

/// The listed axes of `shape`, without unit ones, for operands that broadcast to it.
pub(super) fn axes_of(shape: &[usize], listed: impl Iterator<Item = usize>, operands: &[&NDArray]) -> Axes {
    let axis = |axis: usize| {
        let stride = |array: &&NDArray| array.layout().broadcast_stride(axis, shape.len()) * array.itemsize() as isize;
        Axis { len: shape[axis], tile: 1, strides: operands.iter().map(stride).collect() }
    };
    listed.filter(|&axis| shape[axis] > 1).map(axis).collect()
}

/// How slowly a walk should move along an axis of `stride`. One that does not move in memory goes outermost.
pub(super) fn slowness(stride: isize) -> usize {
    stride.unsigned_abs().wrapping_sub(1)
}

/// Orders and turns the axes so that operand `lead` is walked upwards through memory.
pub(super) fn follow_memory(axes: &mut [Axis], origins: &mut [*mut u8], lead: usize) {
    for axis in axes.iter_mut().filter(|axis| axis.strides[lead] < 0) {
        for (origin, stride) in origins.iter_mut().zip(&mut axis.strides) {
            *origin = origin.wrapping_offset(*stride * (axis.len as isize - 1));
            *stride = -*stride;
        }
    }
    for end in 1..axes.len() {
        let key = slowness(axes[end].strides[lead]);
        let place = axes[..end].partition_point(|axis| slowness(axis.strides[lead]) >= key);
        (place..end).rev().for_each(|index| axes.swap(index, index + 1));
    }
}

/// Joins neighbouring axes that every operand walks with one stride.
pub(super) fn merge(axes: &mut Axes) {
    for inner in (1..axes.len()).rev() {
        if (0..axes[inner].strides.len()).all(|operand| axes[inner - 1].follows(&axes[inner], operand)) {
            let outer = axes.remove(inner - 1);
            axes[inner - 1].len *= outer.len;
        }
    }
}

/// Sizes tiles to at most `limit` elements, from the innermost axis out, and returns their size.
///
/// An innermost axis of `long_enough` elements is the only one that a tile spans.
pub(super) fn cut(axes: &mut [Axis], limit: usize, long_enough: usize) -> usize {
    let mut size = 1;
    let mut room = limit.max(1);
    for axis in axes.iter_mut().rev() {
        // Equal parts of whole chunks leave no sliver, and no tail but at the end.
        let grain = if room >= CHUNK { CHUNK } else { 1 };
        let parts = axis.len.div_ceil(room - room % grain);
        axis.tile = if axis.len <= room { axis.len } else { axis.len.div_ceil(parts).next_multiple_of(grain) };
        let is_last = axis.tile < axis.len || (size == 1 && axis.len >= long_enough);
        size *= axis.tile;
        room = if is_last { 1 } else { room / axis.tile };
    }
    size
}

/// Shrinks the tiles that [`cut`] has sized, to a multiple of `grain`, so that threads can have as many each.
///
/// It aims at no fewer than the `least` tiles.
#[inline(never)]
pub(super) fn even_out(axes: &mut [Axis], grain: usize, least: usize) {
    let tiles = tile_count(axes);
    let Some(axis) = axes.iter_mut().find(|axis| axis.tile > 1) else { return };
    let parts = axis.len.div_ceil(axis.tile);
    if tiles >= least && parallel::even_count(tiles) == tiles {
        return;
    }
    let parts = parallel::even_count(parts.max(least.div_ceil(tiles / parts)));
    let tile = axis.len.div_ceil(parts);
    // A round number leaves kernels fewer tails, and the last tile makes up for all the others.
    let round = 1 << (tile / (8 * parts)).max(1).ilog2();
    axis.tile = axis.tile.min(tile.next_multiple_of(grain.max(round)));
}

/// The elements along `axes`.
pub(super) fn count(axes: &[Axis]) -> usize {
    axes.iter().map(|axis| axis.len).product()
}

/// How many tiles cover `axes`.
pub(super) fn tile_count(axes: &[Axis]) -> usize {
    axes.iter().map(|axis| axis.len.div_ceil(axis.tile)).product()
}

/// An index space, and where its operands lie. A tile is seen as rows of columns.
pub(super) struct Plan {
    pub(super) axes: Axes,
    /// The axes before this one number a tile's rows, and the rest its columns.
    pub(super) split: usize,
    pub(super) origins: SmallVec<[*mut u8; 4]>,
}

// SAFETY: threads only read through a plan, but for the output, of which each tile has its own elements.
unsafe impl Sync for Plan {}

/// How kernels get at an operand's part of a tile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// In place: rows of adjacent elements, so many bytes apart.
    Direct(isize),
    /// In place: one element for each row, so many bytes apart.
    Repeated(isize),
    /// Through a contiguous copy.
    Staged,
}

impl Plan {
    pub(super) fn row_axes(&self) -> Range<usize> {
        0..self.split
    }

    pub(super) fn col_axes(&self) -> Range<usize> {
        self.split..self.axes.len()
    }

    /// The elements of a whole tile along `axes`.
    pub(super) fn tile_len(&self, axes: Range<usize>) -> usize {
        self.axes[axes].iter().map(|axis| axis.tile).product()
    }

    /// In a tile of one row, the outermost axis that it spans, and the elements within each step along that.
    pub(super) fn repeating_axis(&self) -> Option<(&Axis, usize)> {
        let outermost = self.axes.iter().position(|axis| axis.tile > 1).filter(|&axis| axis >= self.split)?;
        Some((&self.axes[outermost], self.tile_len(outermost + 1..self.axes.len())))
    }

    /// The constant step of `operand` through a tile's `axes`, if it has one.
    pub(super) fn step(&self, operand: usize, axes: Range<usize>, when_single: isize) -> Option<isize> {
        let mut spanned = self.axes[axes].iter().rev().filter(|axis| axis.tile > 1);
        let Some(mut inner) = spanned.next() else { return Some(when_single) };
        let step = inner.strides[operand];
        for axis in spanned {
            axis.follows(inner, operand).then_some(())?;
            inner = axis;
        }
        Some(step)
    }

    /// Rows shorter than `long_row` are not worth a kernel call each, so they have to form one run.
    pub(super) fn access(&self, operand: usize, itemsize: usize, long_row: usize) -> Access {
        let (size, cols) = (itemsize as isize, self.tile_len(self.col_axes()));
        let Some(col_step) = self.step(operand, self.col_axes(), size) else { return Access::Staged };
        let one_run = col_step.wrapping_mul(cols as isize);
        match self.step(operand, self.row_axes(), one_run) {
            Some(row_step) if cols < long_row && row_step != one_run => Access::Staged,
            Some(row_step) if col_step == size => Access::Direct(row_step),
            Some(row_step) if col_step == 0 => Access::Repeated(row_step),
            _ => Access::Staged,
        }
    }
}

/// A box of a plan's index space.
pub(super) struct Tile {
    /// The first index and the number of indices along each axis.
    spans: Dims<(usize, usize)>,
}

/// Room for [`Tile::extents`].
pub(super) type ExtentList = [MaybeUninit<Extent>; MAX_RANK];

impl Tile {
    pub(super) fn first(plan: &Plan) -> Self {
        Self { spans: plan.axes.iter().map(|axis| (0, axis.tile)).collect() }
    }

    /// Moves along `axes` to the tile that is number `index` among theirs.
    pub(super) fn seek(&mut self, plan: &Plan, axes: Range<usize>, mut index: usize) {
        for (span, axis) in self.spans[axes.clone()].iter_mut().zip(&plan.axes[axes]).rev() {
            if axis.tile < axis.len {
                let count = axis.len.div_ceil(axis.tile);
                let start = index % count * axis.tile;
                *span = (start, axis.tile.min(axis.len - start));
                index /= count;
            }
        }
    }

    /// The elements along `axes`.
    pub(super) fn len(&self, axes: Range<usize>) -> usize {
        self.spans[axes].iter().map(|span| span.1).product()
    }

    /// The number, in C order over `axes`, of the first element.
    pub(super) fn first_index(&self, plan: &Plan, axes: Range<usize>) -> usize {
        axes.fold(0, |index, axis| index * plan.axes[axis].len + self.spans[axis].0)
    }

    /// The address of `operand`'s first element.
    pub(super) fn address(&self, plan: &Plan, operand: usize) -> *mut u8 {
        let mut address = (*plan.origins)[operand];
        for (&(first, _), axis) in self.spans.iter().zip(plan.axes.iter()) {
            if first > 0 {
                address = address.wrapping_offset(first as isize * (*axis.strides)[operand]);
            }
        }
        address
    }

    /// The extents of a copy along `axes`, between an operand and a contiguous block or between two operands.
    pub(super) fn extents<'a>(
        &self,
        plan: &Plan,
        axes: Range<usize>,
        [target, source]: [Side; 2],
        list: &'a mut ExtentList,
    ) -> &'a mut [Extent] {
        let (mut first, mut inner_len) = (MAX_RANK, 1);
        for (&(_, len), axis) in self.spans[axes.clone()].iter().zip(&plan.axes[axes]).rev() {
            if len > 1 {
                let stride = |side| match side {
                    Side::Operand(operand) => (*axis.strides)[operand],
                    Side::Block(itemsize) => (inner_len * itemsize) as isize,
                };
                first -= 1;
                list[first].write(Extent { len, target: stride(target), source: stride(source) });
                inner_len *= len;
            }
        }
        // SAFETY: these were just written.
        unsafe { list[first..].assume_init_mut() }
    }
}

/// One end of a copy.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Operand(usize),
    /// Contiguous, with so many bytes from one element to the next.
    Block(usize),
}
