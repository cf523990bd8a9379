"""The operations that come from ND4J, against their definitions in NumPy."""

import operator
from typing import Any

import numpy as np
from call import Call, Function, recipe, require
from draw import Draw
from numpy.lib.array_utils import normalize_axis_tuple
from operands import FLOATS, NUMBERS, Shape, Values

from .arrays import converted


def channel_axis(x: Values, format: str) -> int:
    require(x.ndim >= 2)
    return 1 if format == "NCHW" else x.ndim - 1


@recipe("biasAdd")
def bias_add(draw: Draw, name: str) -> Call:
    def numpy(x: Values, bias: Values, format: str = "NHWC") -> Any:
        axis = channel_axis(x, format)
        return x + bias.astype(x.dtype).reshape(x.shape[axis], *[1] * (x.ndim - 1 - axis))

    array = draw.array(draw.shape(1 if draw.chance(0.05) else 2, 5), draw.dtype(FLOATS))
    options = draw.options(format=draw.choice(["NHWC", "NCHW", "NCHW"]))
    channels = array.shape[1 % array.ndim if options.get("format") == "NCHW" else -1] + draw.chance(0.03)
    dtype = array.dtype if array.dtype == "bfloat16" else draw.dtype(FLOATS)
    return Call([array, draw.array(draw.choice([(channels,), (1, channels)]), dtype)], options, numpy, takes_out=True)


@recipe("biasAddGrad")
def bias_add_grad(draw: Draw, name: str) -> Call:
    def numpy(x: Values, format: str = "NHWC") -> Any:
        return x.sum(tuple(axis for axis in range(x.ndim) if axis != channel_axis(x, format)))

    array, options = draw.array(draw.shape(2, 5), draw.dtype(FLOATS), "tame"), draw.options(format="NCHW")
    return Call(
        [array], options, numpy, ulps=1, cancels=lambda x, **options: 4 * numpy(abs(x), **options), any_zero=True
    )


@recipe("flattenAll")
def flatten_all(draw: Draw, name: str) -> Call:
    def numpy(arrays: list[Values], order: Any = "C") -> Any:
        return np.concatenate([array.ravel(order) for array in arrays])

    dtype = draw.dtype()
    arrays = [draw.array(dtype=dtype if draw.chance(0.8) else None) for _ in range(draw.randint(1, 3))]
    return Call([arrays], draw.options(order=draw.choice("CF")), numpy)


def fixing(x: Values, fixed: list[int], index: int, keepdims: bool = False) -> Any:
    shape = [x.shape[axis] for axis in fixed]
    place = dict(zip(fixed, np.unravel_index(range(int(np.prod(shape)))[index], shape)))
    picks = {axis: slice(at, at + 1) if keepdims else at for axis, at in place.items()}
    return x[(*(picks.get(axis, slice(None)) for axis in range(x.ndim)), ...)]


def others(x: Values, axes: Any) -> list[int]:
    return [axis for axis in range(x.ndim) if axis not in normalize_axis_tuple(axes, x.ndim)]


def tad_count(x: Values, axes: Any) -> int:
    return int(np.prod([x.shape[axis] for axis in others(x, axes)]))


@recipe("tad tads tadCount subArray")
def sub_arrays(draw: Draw, name: str) -> Call:
    array = draw.array(draw.shape(1, 5, min(draw.budget, 150)))
    axes: Shape = tuple(
        axis - draw.choice([0, array.ndim]) for axis in draw.sample(range(array.ndim), draw.randint(1, array.ndim))
    )
    count = tad_count(array.over(array.buffer), axes)
    if name == "tadCount":
        return Call([array, axes], numpy=lambda x, axes: np.int32(tad_count(x, axes)), gives_scalar=True)
    if name == "tads":
        return Call([array, axes], numpy=lambda x, axes: [fixing(x, others(x, axes), index) for index in range(count)])
    if name == "tad":
        return Call(
            [array, draw.randint(-count, count), axes], numpy=lambda x, index, axes: fixing(x, others(x, axes), index)
        )

    def numpy(x: Values, index: int, axes: Shape, keepdims: bool = False) -> Any:
        return fixing(x, sorted(normalize_axis_tuple(axes, x.ndim)), index, keepdims)

    span = array.size // max(count, 1)
    return Call([array, draw.randint(-span, span), axes], draw.options(keepdims=True), numpy)


def ratio(top: Any, bottom: Any, when_empty: float) -> Any:
    return np.where(bottom == 0, when_empty, top / bottom).astype(top.dtype)


def similarity(a: Values, b: Values, axis: Any) -> Any:
    return ratio((a * b).sum(axis), np.sqrt((a * a).sum(axis) * (b * b).sum(axis)), 0)


METRICS: dict[str, Function] = {
    "euclidean": lambda a, b, axis: np.sqrt(np.square(a - b).sum(axis)),
    "sqeuclidean": lambda a, b, axis: np.square(a - b).sum(axis),
    "manhattan": lambda a, b, axis: abs(a - b).sum(axis),
    "chebyshev": lambda a, b, axis: abs(a - b).max(axis, initial=0),
    "cosine": lambda a, b, axis: 1 - similarity(a, b, axis),
    "cosineSimilarity": similarity,
    "dot": lambda a, b, axis: (a * b).sum(axis),
    "jaccard": lambda a, b, axis: 1 - ratio(np.minimum(a, b).sum(axis), np.maximum(a, b).sum(axis), 1),
    "hamming": lambda a, b, axis: (a != b).astype(a.dtype).mean(axis),
}


@recipe("distance cdist")
def distance(draw: Draw, name: str) -> Call:
    def numpy(a: Values, b: Values, metric: str = "euclidean", axis: Any = None) -> Any:
        if name == "cdist":
            require(a.shape[-1] == b.shape[-1])
            a, b, axis = a.reshape(-1, 1, a.shape[-1]), b.reshape(1, -1, b.shape[-1]), -1
        return METRICS[metric](*np.broadcast_arrays(a, b), axis)

    def cancels(a: Values, b: Values, metric: str = "euclidean", axis: Any = None) -> Any:
        result = numpy(a, b, metric, axis)
        if "euclidean" in metric and name == "cdist":
            # 1e-4 relative in float32.
            return 840 * result
        if metric == "dot":
            return 16 * numpy(abs(a), abs(b), metric, axis)
        return 16 * (1 if "cos" in metric or metric == "jaccard" else result)

    # Drawn twice, so that only a quarter of the cases take the default metric.
    options = draw.options(metric=draw.choice([*METRICS])) | draw.options(metric=draw.choice([*METRICS]))
    if name == "cdist":
        width, most = draw.randint(1, round(draw.budget**0.4) + 1), round(draw.budget**0.4) + 1
        shapes: list[Shape] = [(draw.randint(1, most), width + draw.chance(0.02)) for _ in "ab"]
    else:
        shape = tuple(max(extent, 1) for extent in draw.shape(1))
        shapes = [shape, draw.narrowed(shape)]
        options |= draw.options(axis=draw.axes(len(shape)))
    dtype = draw.dtype(FLOATS)
    values = [draw.values(int(np.prod(shape)), dtype, "finite").reshape(shape) for shape in shapes]
    arrays = [draw.laid_out(np.asarray(abs(own)) if options.get("metric") == "jaccard" else own) for own in values]
    is_scalar = name == "distance" and "axis" not in options
    return Call(arrays, options, numpy, ulps=2, cancels=cancels, any_zero=True, takes_out=True, gives_scalar=is_scalar)


@recipe("equals")
def equals(draw: Draw, name: str) -> Call:
    def numpy(a: Values, b: Values, eps: float = 1e-5) -> Any:
        return a.shape == b.shape and bool((abs(a - b) <= eps).all())

    first = draw.array(dtype=draw.choice(["float32", "float64"]), spread="finite")
    noise = draw.bulk.random(first.shape) * draw.choice([0, 1e-6, 1e-3, 0.02])
    other = draw.laid_out(np.asarray(first.over(first.buffer) + noise).astype(first.dtype))
    return Call(
        [first, other if draw.chance(0.9) else draw.array(dtype="float64")],
        draw.options(eps=0.01),
        numpy,
        gives_scalar=True,
    )


COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
TESTS: dict[str, Function] = {
    "nan": np.isnan,
    "inf": np.isinf,
    "finite": np.isfinite,
    "nonfinite": lambda x: ~np.isfinite(x),
}


@recipe("firstIndex lastIndex")
def find(draw: Draw, name: str) -> Call:
    def numpy(x: Values, condition: str, value: float = 0, axis: int | None = None, eps: float = 1e-5) -> Any:
        x = x.astype(np.float64)
        if condition in TESTS:
            found = TESTS[condition](x)
        elif condition in ("near", "far"):
            found = abs(x - value) <= eps if condition == "near" else abs(x - value) > eps
        else:
            found = COMPARISONS[condition.removeprefix("abs")](abs(x) if "abs" in condition else x, value)
        lanes = found.ravel() if axis is None else np.moveaxis(found, axis, -1)
        places = np.broadcast_to(np.arange(lanes.shape[-1]), lanes.shape)
        last = places.max(-1, where=lanes, initial=-1)
        return last if name == "lastIndex" else np.minimum(last, places.min(-1, where=lanes, initial=lanes.shape[-1]))

    condition = draw.choice([*COMPARISONS, "abs<", "abs<=", "abs>", "abs>=", "near", "far", *TESTS])
    array = draw.array(dtype=draw.dtype(NUMBERS), spread="finite" if condition == "far" else "ties")
    options = draw.options(axis=draw.axis(array.ndim)) | (
        draw.options(eps=0.625) if condition in ("near", "far") else {}
    )
    value = [None] * bool(options) if condition in TESTS else [draw.choice([0, 1, 2, 1.5, -1])]
    return Call([array, condition, *value], options, numpy, gives_indices=True, gives_scalar="axis" not in options)


@recipe("stats")
def stats(draw: Draw, name: str) -> Call:
    def numpy(x: Values) -> Any:
        x = x.astype(np.longdouble)
        finite = x[np.isfinite(x)] if np.isfinite(x).any() else np.array([np.nan])
        figures = {"min": finite.min(), "max": finite.max(), "mean": finite.mean(), "std": finite.std()}
        masks = {"zeros": x == 0, "negatives": x < 0, "positives": x > 0, "infs": np.isinf(x), "nans": np.isnan(x)}
        return {
            key: np.float64(value)
            for key, value in (figures | {key: mask.sum() for key, mask in masks.items()}).items()
        }

    array = draw.array(dtype=draw.dtype(["float64", "int32", "uint8", "int64"]), spread="ties")
    return Call([array], numpy=numpy, ulps=2, cancels=lambda x: 16, any_zero=True, gives_scalar=True)


@recipe("setIdentity")
def set_identity(draw: Draw, name: str) -> Call:
    return Call(
        [draw.target(draw.shape(2, 2))], numpy=lambda x: np.copyto(x, np.eye(*x.shape, dtype=x.dtype)), writes=True
    )


@recipe("fillLinspace")
def fill_linspace(draw: Draw, name: str) -> Call:
    def numpy(x: Values, start: float, step: float = 1) -> None:
        x[...] = (start + step * np.arange(x.size)).reshape(x.shape)

    target = draw.target(dtype=draw.dtype(["int32", "int64", "float32", "float64"]))
    bounds = [draw.randint(-9, 9), draw.choice([2, -3, 0.25] if "float" in target.dtype else [2, -3])]
    return Call([target, *bounds[: draw.randint(1, 2)]], numpy=numpy, writes=True, any_zero=True)


@recipe("fillTriangle")
def fill_triangle(draw: Draw, name: str) -> Call:
    def numpy(x: Values, value: Any, side: str, k: int = 0) -> None:
        diagonals = np.arange(x.shape[-1]) - np.arange(x.shape[-2])[:, None]
        np.copyto(x, converted(value, x.dtype), where=diagonals > k if side == "upper" else diagonals < k)

    target = draw.target(draw.shape(2))
    options = {"side": draw.choice(["upper", "lower"])} | draw.options(k=draw.randint(-2, 2))
    return Call([target, draw.scalar(target.dtype)], options, numpy, writes=True)


@recipe("shape.broadcast")
def broadcast(draw: Draw, name: str) -> Call:
    shape = draw.shape()
    return Call([draw.narrowed(shape) for _ in range(draw.randint(1, 3))], numpy=np.broadcast_shapes, gives_data=True)


@recipe("shape.strides shape.indexToCoords shape.coordsToIndex")
def shape_algebra(draw: Draw, name: str) -> Call:
    shape = tuple(max(extent, 1) for extent in draw.shape(1))
    if name == "shape.strides":
        return Call(
            [shape, draw.choice("CF")], numpy=lambda shape, order: np.empty(shape, "u1", order).strides, gives_data=True
        )
    if name == "shape.indexToCoords":
        index = draw.randint(0, int(np.prod(shape)))
        return Call([index, shape], numpy=lambda *given: [*map(int, np.unravel_index(*given))], gives_data=True)
    coordinates = tuple(draw.randrange(extent + draw.chance(0.1)) for extent in shape)
    return Call([coordinates, shape], numpy=lambda *given: int(np.ravel_multi_index(*given)), gives_data=True)
