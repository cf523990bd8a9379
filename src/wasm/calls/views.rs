//! Views.

use super::calls;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::ErrorKind;
use crate::layout::{Axes, Dims, MAX_RANK, Order, Slice};
use crate::wasm::argument::{Argument, Read, Refusal, Shape, arguments};
use crate::wasm::frame::Tag;
use crate::wasm::reader::Reader;

/// The specs of `slice`, with its strings parsed.
struct Specs(Dims<Slice>);

fn bad_spec<T>() -> Read<T> {
    let what = "integers, null, [start, stop, step] or strings such as '1:-1, ::2', one for each of up to 32 axes";
    Err(Refusal::Expected(ErrorKind::Index, what.into()))
}

/// A bound past every axis is as good as a farther one.
fn bound(reader: &mut Reader<'_>) -> Read<isize> {
    reader.whole().map_or_else(bad_spec, |bound| Ok(bound.clamp(i32::MIN.into(), i32::MAX.into()) as isize))
}

fn read_spec(reader: &mut Reader<'_>, specs: &mut Dims<Slice>) -> Read<()> {
    if reader.accept(Tag::None) {
        specs.push(Slice::NewAxis);
    } else if let Some(len) = reader.list() {
        let mut bounds = [None; 3];
        for place in bounds.get_mut(..len).map_or_else(bad_spec, Ok)? {
            *place = if reader.accept(Tag::None) { None } else { Some(bound(reader)?) };
        }
        specs.push(Slice::Range { start: bounds[0], stop: bounds[1], step: bounds[2].unwrap_or(1) });
    } else {
        match String::read(reader) {
            Ok(text) => specs.extend(Slice::parse(&text)?),
            Err(Refusal::Expected(..)) => specs.push(Slice::Index(bound(reader)?)),
            Err(failed) => return Err(failed),
        }
    }
    if specs.len() > 2 * MAX_RANK + 1 { bad_spec() } else { Ok(()) }
}

arguments! {
    Specs => |reader| {
        let mut specs = Dims::new();
        (0..reader.list().unwrap_or(0)).try_for_each(|_| read_spec(reader, &mut specs)).map(|()| Specs(specs))
    };
}

calls! {
    "slice" => |a: NDArray, specs: Specs| a.slice(&specs.0);
    "reshape" => |a: NDArray, shape: Dims<isize>, order: Option<Order>, copy: Option<bool>| {
        a.reshape_with(&shape, order.unwrap_or_default(), copy)
    };
    "ravel" => |a: NDArray, order: Option<Order>| a.ravel(order.unwrap_or_default());
    "transpose" => |a: NDArray, axes: Option<Dims<isize>>| axes.map_or_else(|| a.t(), |axes| a.transpose(&axes));
    "swapaxes" => |a: NDArray, axis1: isize, axis2: isize| a.swapaxes(axis1, axis2);
    "moveaxis" => |a: NDArray, source: Dims<isize>, destination: Dims<isize>| a.moveaxis(&source, &destination);
    "squeeze" => |a: NDArray, axis: Axes| a.squeeze(axis);
    "expandDims" => |a: NDArray, axis: Dims<isize>| a.expand_dims(&axis);
    "flip" => |a: NDArray, axis: Axes| a.flip(axis);
    "broadcastTo" => |a: NDArray, shape: Shape| a.broadcast_to(&shape);
    "asStrided" => |a: NDArray, shape: Option<Shape>, strides: Option<Dims<isize>>, offset: Option<isize>| {
        a.as_strided(shape.as_deref().unwrap_or(a.shape()), strides.as_deref().unwrap_or(a.strides()), offset.unwrap_or(0))
    };
    "view" => |a: NDArray, dtype: Option<DType>| a.view(dtype.unwrap_or(a.dtype()));
    "sharesMemory" => |a: NDArray, b: NDArray| a.shares_memory(&b);
}
