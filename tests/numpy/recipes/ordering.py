"""Sorting, and what builds on it."""

from typing import Any

import numpy as np
from call import Call, namesake, recipe, require
from draw import Draw
from operands import INTEGERS, NUMBERS, Array, Values, cast, is_float

from .reductions import reduction


def sortable(draw: Draw, least_rank: int = 1, most_rank: int = 4, dtype: str | None = None) -> Array:
    return draw.array(draw.shape(least_rank, most_rank), dtype, draw.choice(["wild", "ties", "tame"]))


@recipe("sort argsort")
def sort(draw: Draw, name: str) -> Call:
    def numpy(x: Values, **options: Any) -> Any:
        return namesake(name)(x, stable=True, **options)

    array = sortable(draw)
    options = draw.options(axis=None if draw.chance(0.15) else draw.axis(array.ndim))
    return Call(
        [array], options, numpy, any_zero=True, axis_alone=options.get("axis") is not None, gives_indices=name != "sort"
    )


@recipe("topk")
def topk(draw: Draw, name: str) -> Call:
    def numpy(x: Values, k: int, axis: int = -1, largest: bool = True) -> Any:
        require(k <= x.shape[axis])
        keys = x if not largest else -x if x.dtype.kind == "f" else ~x
        indices = np.take(np.argsort(keys, axis, stable=True), range(k), axis)
        return {"values": np.take_along_axis(x, indices, axis), "indices": indices.astype(np.int32)}

    array = sortable(draw)
    options = draw.options(axis=draw.axis(array.ndim), largest=draw.chance(0.3))
    extent = array.shape[options.get("axis", -1) % array.ndim]
    return Call([array, draw.choice([1, min(extent, 5), draw.randint(0, extent + 1)])], options, numpy, any_zero=True)


@recipe("searchsorted")
def searchsorted(draw: Draw, name: str) -> Call:
    haystack = sortable(draw, 1, 1)
    values = haystack.over(haystack.buffer)
    ordered = cast(np.sort(cast(values, "float32") if haystack.dtype == "bfloat16" else values), haystack.dtype)
    needles = sortable(draw, 0, 3, haystack.dtype if draw.chance(0.7) else None)
    options = draw.options(side=draw.choice(["left", "right"]))
    if draw.chance(0.2):
        sorter = draw.laid_out(np.argsort(cast(values, np.longdouble)))
        return Call([haystack, needles], options | {"sorter": sorter}, gives_indices=True)
    if draw.chance(0.2):
        return Call([draw.laid_out(ordered), draw.scalar(haystack.dtype, "tame")], options, gives_indices=True)
    return Call([draw.laid_out(ordered), needles], options, gives_indices=True)


@recipe("unique")
def unique(draw: Draw, name: str) -> Call:
    return Call([sortable(draw, 0)], any_zero=True)


@recipe("uniqueCounts")
def unique_counts(draw: Draw, name: str) -> Call:
    def numpy(x: Values) -> Any:
        values, counts = np.unique(x, return_counts=True, equal_nan=False)
        return {"values": values, "counts": counts.astype(np.int32)}

    return Call([sortable(draw, 0)], numpy=numpy, any_zero=True)


@recipe("bincount")
def bincount(draw: Draw, name: str) -> Call:
    def numpy(x: Values, **options: Any) -> Any:
        counts = np.bincount(x.astype(np.int64), **options)
        return counts.astype(np.float64) if "weights" in options else counts

    shape = draw.shape(1, 2 if draw.chance(0.05) else 1)
    values = draw.bulk.integers(-1 if draw.chance(0.05) else 0, draw.choice([3, 12]), shape)
    dtype = draw.choice([*INTEGERS[:4], "float64"] if (values < 0).any() else INTEGERS)
    options = draw.options(minlength=draw.randint(0, 15), weights=draw.array(shape, draw.dtype(NUMBERS), "ties"))
    return Call([draw.laid_out(values.astype(dtype))], options, numpy, gives_indices=True, any_zero=True)


@recipe("histogram")
def histogram(draw: Draw, name: str) -> Call:
    def numpy(x: Values, **options: Any) -> Any:
        counts, edges = np.histogram(x, **options)
        return {"counts": counts, "edges": edges.copy()}

    array = draw.array(
        dtype=draw.dtype([*INTEGERS, "float32", "float64"]), spread=draw.choice(["finite", "tame", "ties"])
    )
    edges = draw.laid_out(np.sort(draw.bulk.integers(-8, 9, draw.randint(2, 6)) / 2))
    options = draw.options(
        bins=draw.choice([1, 3, 7, 0, 6, edges]), range=draw.choice([(-2, 2.5), (0, 1), (1, 1), (-3, 3)])
    )
    if draw.chance(0.2):
        options["weights"] = draw.laid_out(draw.bulk.integers(-8, 9, array.shape) / 4)
    if draw.chance(0.2):
        options["density"] = True
    return Call([array], options, numpy, gives_indices=True, any_zero=True)


def interpolated(x: Values, *_: Any, **options: Any) -> Any:
    return 4 * np.max(abs(x), initial=0, where=np.isfinite(x))


def over_one_axis_if_empty(call: Call) -> Call:
    """NumPy fails to merge the axes of an empty array."""
    if call.arguments[0].size == 0 and isinstance(call.options.get("axis"), tuple):
        call.options["axis"] = 0
    return call


@recipe("median")
def median(draw: Draw, name: str) -> Call:
    array = draw.array(spread=draw.choice(["tame", "ties"]))
    return over_one_axis_if_empty(reduction(draw, array, ulps=1, any_zero=True))


@recipe("quantile")
def quantile(draw: Draw, name: str) -> Call:
    def numpy(x: Values, q: Any, **options: Any) -> Any:
        return np.asarray(np.quantile(x, q, **options)).astype(x.dtype if x.dtype.kind == "f" else np.float64)

    # Next to an infinity NumPy's interpolation gives NaN, so those become NaN on both sides.
    array = draw.array(dtype=draw.dtype(NUMBERS), spread="tame")
    array.buffer[np.isinf(array.buffer)] = np.nan if is_float(array.dtype) else 0
    call = reduction(draw, array, numpy=numpy, ulps=1, cancels=interpolated, any_zero=True, axis_alone=False)
    call.arguments.append(draw.choice([0, 1, 0.5, 0.25, draw.random(), draw.random(), 1.5, (0.1, 0.75), (0.9,)]))
    return over_one_axis_if_empty(call)
