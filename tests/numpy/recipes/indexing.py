"""Reading and writing at indices and under masks."""

from typing import Any

import numpy as np
from call import Call, recipe, require
from draw import Draw
from operands import Array, Shape, Values, Weak

from .arrays import converted


def checked(indices: Any, extent: int, mode: str = "raise") -> Values:
    """Indices may be whole floats. Each is checked, also where NumPy has no element to move and so does not look."""
    whole = np.asarray(indices).astype(np.int64)
    require(((whole >= -extent) & (whole < extent)).all() or (mode != "raise" and extent > 0))
    return whole


def extent_of(array: Array | Values, axis: int | None) -> int:
    return int(array.size if axis is None or array.ndim == 0 else array.shape[axis % array.ndim])


def some_indices(draw: Draw, extent: int, budget: int, stray: float = 0.05) -> Any:
    indices = draw.indices(draw.shape(0, 2, max(budget, 2)), extent, stray)
    return indices.over(indices.buffer).tolist() if 0 < indices.size < 30 and draw.chance(0.3) else indices


def mode_option(draw: Draw) -> dict[str, Any]:
    return {"mode": draw.choice(["raise", "wrap", "clip"])} if draw.chance(0.3) else {}


def values_for(draw: Draw, target: Array, shape: Shape) -> Array | Weak:
    if draw.chance(0.25):
        return draw.scalar(target.dtype)
    if shape == target.shape and draw.chance(0.3):
        return draw.alias(target)
    return draw.array(shape, target.dtype if target.dtype == "bfloat16" or draw.chance(0.7) else None)


@recipe("take")
def take(draw: Draw, name: str) -> Call:
    def numpy(x: Values, indices: Any, axis: int | None = None, mode: Any = "raise") -> Any:
        return np.take(x, checked(indices, extent_of(x, axis), mode), axis, mode=mode)

    array = draw.array()
    options = draw.options(axis=draw.axis(array.ndim)) | mode_option(draw)
    extent = extent_of(array, options.get("axis"))
    indices = some_indices(draw, extent, draw.budget * extent // max(array.size, 1), 0.7 if "mode" in options else 0.05)
    return Call([array, indices], options, numpy, axis_alone=True)


def lanes(draw: Draw, array: Array, axis: int | None) -> Array:
    if axis is None:
        return draw.indices(draw.shape(1, 1), array.size)
    shape = [1 if draw.chance(0.15) else draw.choice([1, 2]) if extent == 1 else extent for extent in array.shape]
    extent = extent_of(array, axis)
    shape[axis % array.ndim] = draw.randint(0, extent + 2)
    return draw.indices(tuple(shape[draw.chance(0.03) :]), extent)


@recipe("takeAlongAxis")
def take_along_axis(draw: Draw, name: str) -> Call:
    def numpy(x: Values, indices: Values, axis: int | None = -1) -> Any:
        return np.take_along_axis(x, checked(indices, extent_of(x, axis)), axis)

    array = draw.array(draw.shape(1))
    options = draw.options(axis=None if draw.chance(0.1) else draw.axis(array.ndim))
    arguments = [array, lanes(draw, array, options.get("axis", -1))]
    return Call(arguments, options, numpy, axis_alone=options.get("axis") is not None)


@recipe("putAlongAxis")
def put_along_axis(draw: Draw, name: str) -> Call:
    def numpy(x: Values, indices: Values, values: Any, axis: int | None) -> None:
        # NumPy's order of writes follows the memory of its operands.
        result, where = x.copy(), checked(indices, extent_of(x, axis)).copy()
        np.put_along_axis(result, where, converted(values, x.dtype).copy(), axis)
        x[...] = result

    target = draw.target(draw.shape(1))
    axis = None if draw.chance(0.1) else draw.axis(target.ndim)
    indices = lanes(draw, target, axis)
    return Call(
        [target, indices, values_for(draw, target, draw.narrowed(indices.shape)), axis], numpy=numpy, writes=True
    )


@recipe("put")
def put(draw: Draw, name: str) -> Call:
    def numpy(x: Values, indices: Any, values: Any, mode: Any = "raise") -> None:
        where, result = checked(indices, x.size, mode), x.copy()
        require(np.size(values) > 0 or where.size == 0)
        np.put(result, where, converted(values, x.dtype), mode)
        x[...] = result

    target, options = draw.target(), mode_option(draw)
    indices = some_indices(draw, target.size, draw.budget, 0.7 if options else 0.05)
    return Call([target, indices, values_for(draw, target, draw.shape(0, 2))], options, numpy, writes=True)


@recipe("addAt")
def add_at(draw: Draw, name: str) -> Call:
    def numpy(x: Values, indices: Values, values: Any, axis: int = 0) -> None:
        require(-x.ndim <= axis < x.ndim and np.can_cast(np.result_type(x, values), x.dtype, "same_kind"))
        result = x.copy()
        where: Any = (slice(None),) * (axis % x.ndim) + (checked(indices, x.shape[axis]),)
        # The values are rounded to the target's dtype before they are added.
        np.add.at(result, where, np.broadcast_to(converted(values, x.dtype), result[where].shape).copy())
        x[...] = result

    draw.half = "float16"
    target = draw.target(draw.shape(1), spread="tame")
    options = draw.options(axis=draw.axis(target.ndim))
    axis = options.get("axis", 0) % target.ndim
    indices = draw.indices(draw.shape(0, 2, 2 * target.shape[axis] + 2), target.shape[axis])
    shape = draw.narrowed((*target.shape[:axis], *indices.shape, *target.shape[axis + 1 :]))
    return Call([target, indices, values_for(draw, target, shape)], options, numpy, writes=True, axis_alone=True)


def mask(draw: Draw, shape: Shape | None = None) -> Array:
    return draw.array(shape, "bool" if draw.chance(0.6) else None, "sparse")


@recipe("nonzero argwhere flatnonzero")
def nonzero(draw: Draw, name: str) -> Call:
    return Call([mask(draw)], gives_indices=True)


@recipe("extract")
def extract(draw: Draw, name: str) -> Call:
    array = draw.array()
    return Call([mask(draw, array.shape if draw.chance(0.85) else None), array])


@recipe("compress")
def compress(draw: Draw, name: str) -> Call:
    def numpy(condition: Values, x: Values, axis: int | None = None) -> Any:
        checked(np.flatnonzero(condition), extent_of(x, axis))
        return np.compress(condition, x, axis)

    array = draw.array()
    options = draw.options(axis=draw.axis(array.ndim))
    length = max(extent_of(array, options.get("axis")) + draw.choice([0, 0, 0, 0, -1, 1]), 0)
    return Call([mask(draw, (length, 1) if draw.chance(0.03) else (length,)), array], options, numpy, axis_alone=True)


@recipe("putmask")
def putmask(draw: Draw, name: str) -> Call:
    def numpy(x: Values, where: Values, values: Any) -> None:
        require(np.size(values) > 0 or x.size == 0)
        result = x.copy()
        np.putmask(result, where, converted(values, x.dtype))
        x[...] = result

    target = draw.target()
    where = mask(draw, draw.choices([target.shape, (target.size,), None], [16, 3, 1])[0])
    values = values_for(draw, target, draw.choice([target.shape, draw.shape(0, 2)]))
    return Call([target, where, values], numpy=numpy, writes=True)
