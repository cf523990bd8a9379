//! Reading and writing at indices and under masks.

use super::calls;
use crate::array::NDArray;
use crate::ops::{IndexMode, Operand};
use crate::wasm::argument::arguments;

arguments! {
    IndexMode => |reader| reader.word(&[("raise", IndexMode::Raise), ("wrap", IndexMode::Wrap), ("clip", IndexMode::Clip)]);
}

calls! {
    "take" => |a: NDArray, indices: Operand, axis: Option<isize>, mode: Option<IndexMode>| {
        a.take_with(indices, axis, mode.unwrap_or_default())
    };
    "takeAlongAxis" => |a: NDArray, indices: Operand, axis: Option<isize>| a.take_along_axis(indices, axis);
    "put" => |a: NDArray, indices: Operand, values: Operand, mode: Option<IndexMode>| {
        a.put(indices, values, mode.unwrap_or_default())
    };
    "putAlongAxis" => |a: NDArray, indices: Operand, values: Operand, axis: Option<isize>| {
        a.put_along_axis(indices, values, axis)
    };
    "addAt" => |a: NDArray, indices: Operand, values: Operand, axis: Option<isize>| {
        a.add_at(indices, values, axis.unwrap_or(0))
    };
    "putmask" => |a: NDArray, mask: Operand, values: Operand| a.putmask(mask, values);
    "extract" => |mask: NDArray, a: NDArray| mask.extract(&a);
    "compress" => |condition: Operand, a: NDArray, axis: Option<isize>| a.compress(condition, axis);
    "nonzero" => |a: NDArray| a.nonzero();
    "flatnonzero" => |a: NDArray| a.flatnonzero();
    "argwhere" => |a: NDArray| a.argwhere();
}
