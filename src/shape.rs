//! The algebra of shapes and strides, on plain numbers.
//!
//! Strides and offsets count elements. An index numbers the elements in C order, and a negative index or
//! coordinate counts from the end.
//!
//! ```
//! use ndlane::{Order, shape};
//!
//! let strides = shape::strides(&[2, 3, 4], Order::F)?;
//! let coords = shape::index_to_coords(7, &[2, 3, 4])?;
//! assert_eq!((strides.as_slice(), coords.as_slice()), (&[1, 2, 6][..], &[0, 1, 3][..]));
//! assert_eq!(shape::offset(&coords, &strides)?, 20);
//! # Ok::<(), ndlane::Error>(())
//! ```

use crate::buffer::try_with_capacity;
use crate::error::{Result, ensure, fault, named};
use crate::layout::{
    Axes, AxisSet, Dims, Layout, MAX_SIZE, Order, broadcast_shapes, checked_size, resolve_place, shift_along,
};

/// The strides of an array that is contiguous in `order`.
pub fn strides(shape: &[usize], order: Order) -> Result<Vec<isize>> {
    named("shape.strides", || Ok(contiguous(shape, order)?.strides().to_vec()))
}

/// The shape that all of `shapes` stretch to.
pub fn broadcast(shapes: &[&[usize]]) -> Result<Vec<usize>> {
    named("shape.broadcast", || {
        let common = shapes.iter().try_fold(Dims::new(), |common, shape| broadcast_shapes(&common, shape))?;
        checked_size(&common).map(|_| common.to_vec())
    })
}

/// The coordinates of element number `index`.
pub fn index_to_coords(index: isize, shape: &[usize]) -> Result<Vec<isize>> {
    named("shape.indexToCoords", || {
        let layout = contiguous(shape, Order::C)?;
        let index = resolve_place(index, layout.size(), "elements")? as isize;
        Ok(shape.iter().zip(layout.strides()).map(|(&extent, stride)| index / stride % extent as isize).collect())
    })
}

/// The number of the element at `coords`.
pub fn coords_to_index(coords: &[isize], shape: &[usize]) -> Result<usize> {
    named("shape.coordsToIndex", || contiguous(shape, Order::C)?.locate(coords))
}

/// How far the element at `coords` lies from the first. With no shape to count from, none may be negative.
pub fn offset(coords: &[isize], strides: &[isize]) -> Result<i64> {
    named("shape.offset", || {
        ensure!(
            coords.len() == strides.len(),
            Shape,
            "coordinates {coords:?} and strides {strides:?} differ in length"
        );
        ensure!(coords.iter().all(|&coord| coord >= 0), Index, "coordinates {coords:?} include a negative one");
        let step = |sum: i64, (&coord, &stride)| sum.checked_add((coord as i64).checked_mul(stride as i64)?);
        let offset = coords.iter().zip(strides).try_fold(0, step);
        offset.filter(|offset| offset.unsigned_abs() <= MAX_SIZE as u64).ok_or_else(|| too_far(strides))
    })
}

/// How far each element lies from the first, in C order.
pub fn offsets(shape: &[usize], strides: &[isize]) -> Result<Vec<i64>> {
    named("shape.offsets", || {
        check_strides(shape, strides)?;
        offset_table(shape, strides, AxisSet::all(shape.len()), 0)
    })
}

/// How far each tensor along `axes` starts from the first: see [`NDArray::tad`](crate::NDArray::tad).
pub fn tad_offsets(shape: &[usize], strides: &[isize], axes: impl Into<Axes>) -> Result<Vec<i64>> {
    let axes: Axes = axes.into();
    named("shape.tadOffsets", || {
        check_strides(shape, strides)?;
        offset_table(shape, strides, axes.resolve(shape.len())?.complement(shape.len()), 0)
    })
}

/// The element of an operand of `inner_shape` that element `index` reads, once it is broadcast to `shape`.
pub fn inner_index(index: isize, shape: &[usize], inner_shape: &[usize]) -> Result<usize> {
    named("shape.innerIndex", || {
        let stretched = contiguous(inner_shape, Order::C)?.broadcast_to(shape)?;
        Ok(stretched.locate_flat(resolve_place(index, stretched.size(), "elements")?))
    })
}

/// The elements that read element `inner_index` of a broadcast operand, in rising order: see [`inner_index`].
pub fn outer_indexes(inner_index: isize, shape: &[usize], inner_shape: &[usize]) -> Result<Vec<i64>> {
    named("shape.outerIndexes", || {
        let (inner, outer) = (contiguous(inner_shape, Order::C)?, contiguous(shape, Order::C)?);
        let stretched = inner.broadcast_to(shape)?;
        let inner_index = resolve_place(inner_index, inner.size(), "elements")?;
        let axes = 0..shape.len() as isize;
        let repeats: Dims<isize> = axes.filter(|&axis| stretched.strides()[axis as usize] == 0).collect();
        let repeats = AxisSet::resolve(&repeats, shape.len())?;
        let first = shift_along(shape, outer.strides(), repeats.complement(shape.len()), inner_index);
        offset_table(shape, outer.strides(), repeats, first)
    })
}

/// Whether the shape is `[]`, `[1]` or `[1, 1]`.
pub fn is_scalar(shape: &[usize]) -> bool {
    matches!(shape, [] | [1] | [1, 1])
}

/// Whether the shape has one axis, or two of which one is a unit axis.
pub fn is_vector(shape: &[usize]) -> bool {
    matches!(shape, [_] | [1, _] | [_, 1])
}

/// Whether the shape is a vector that starts with a unit axis: `[1]` or `[1, n]`.
pub fn is_row_vector(shape: &[usize]) -> bool {
    is_vector(shape) && shape[0] == 1
}

/// Whether the shape is any other vector: `[n]` or `[n, 1]`.
pub fn is_column_vector(shape: &[usize]) -> bool {
    is_vector(shape) && shape[0] != 1
}

/// Whether the shape has two axes, and neither is a unit axis.
pub fn is_matrix(shape: &[usize]) -> bool {
    shape.len() == 2 && !is_vector(shape)
}

/// Whether the shape has no elements.
pub fn is_empty(shape: &[usize]) -> bool {
    shape.contains(&0)
}

/// None of this is hot, so one copy of the constructor keeps the download small.
#[inline(never)]
fn contiguous(shape: &[usize], order: Order) -> Result<Layout> {
    Layout::contiguous(shape, order)
}

fn too_far(strides: &[isize]) -> crate::Error {
    fault!(Shape, "strides {strides:?} lead past the limit of {MAX_SIZE} elements")
}

/// Makes sure that some buffer could hold an array of `shape` with `strides`.
fn check_strides(shape: &[usize], strides: &[isize]) -> Result<()> {
    ensure!(shape.len() == strides.len(), Shape, "shape {shape:?} and strides {strides:?} differ in length");
    checked_size(shape)?;
    let span = |(&extent, stride): (&usize, &isize)| {
        (extent.saturating_sub(1) as u64).saturating_mul(stride.unsigned_abs() as u64)
    };
    let reach = shape.iter().zip(strides).map(span).fold(0, u64::saturating_add);
    if reach <= MAX_SIZE as u64 { Ok(()) } else { Err(too_far(strides)) }
}

/// The offset of each position over `axes`, in C order, where the first has offset `first`.
#[inline(never)]
fn offset_table(shape: &[usize], strides: &[isize], axes: AxisSet, first: i64) -> Result<Vec<i64>> {
    let count = axes.span(shape);
    let mut table = try_with_capacity(count)?;
    if count > 0 {
        table.push(first);
        // Each axis repeats the table of the faster ones, one stride further each time.
        for axis in (0..shape.len()).rev().filter(|&axis| axes.contains(axis)) {
            for earlier in 0..table.len() * (shape[axis] - 1) {
                table.push(table[earlier] + strides[axis] as i64);
            }
        }
    }
    Ok(table)
}
