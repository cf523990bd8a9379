//! The shape algebra.

use super::calls;
use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Dims, Order};
use crate::shape;
use crate::wasm::argument::Shape;

/// A table may be long, so it crosses as an array. Its values are within the limit of a size.
#[inline(never)]
fn as_array(table: Vec<i64>) -> Result<NDArray> {
    NDArray::build(&[table.len()], DType::Int32, |values: &mut [i32]| {
        values.iter_mut().zip(table).for_each(|(value, entry)| *value = entry as i32);
        Ok(())
    })
}

calls! {
    "shape.strides" => |shape: Shape, order: Option<Order>| shape::strides(&shape, order.unwrap_or_default());
    "shape.broadcast" => |shapes: Vec<Shape>| try_with_capacity(shapes.len()).and_then(|mut slices| {
        slices.extend(shapes.iter().map(|shape| &**shape));
        shape::broadcast(&slices)
    });
    "shape.indexToCoords" => |index: isize, shape: Shape| shape::index_to_coords(index, &shape);
    "shape.coordsToIndex" => |coords: Dims<isize>, shape: Shape| shape::coords_to_index(&coords, &shape);
    "shape.offset" => |coords: Dims<isize>, strides: Dims<isize>| shape::offset(&coords, &strides).map(|at| at as f64);
    "shape.offsets" => |shape: Shape, strides: Dims<isize>| as_array(shape::offsets(&shape, &strides)?);
    "shape.tadOffsets" => |shape: Shape, strides: Dims<isize>, axes: Dims<isize>| {
        as_array(shape::tad_offsets(&shape, &strides, axes.as_slice())?)
    };
    "shape.innerIndex" => |index: isize, shape: Shape, inner_shape: Shape| {
        shape::inner_index(index, &shape, &inner_shape)
    };
    "shape.outerIndexes" => |inner_index: isize, shape: Shape, inner_shape: Shape| {
        as_array(shape::outer_indexes(inner_index, &shape, &inner_shape)?)
    };
    "shape.isScalar" => |shape: Shape| Ok(shape::is_scalar(&shape));
    "shape.isVector" => |shape: Shape| Ok(shape::is_vector(&shape));
    "shape.isRowVector" => |shape: Shape| Ok(shape::is_row_vector(&shape));
    "shape.isColumnVector" => |shape: Shape| Ok(shape::is_column_vector(&shape));
    "shape.isMatrix" => |shape: Shape| Ok(shape::is_matrix(&shape));
    "shape.isEmpty" => |shape: Shape| Ok(shape::is_empty(&shape));
}
