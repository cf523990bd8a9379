"""Reductions, running sums and products, and the layers of networks."""

from typing import Any

import numpy as np
from call import Call, Function, namesake, recipe
from draw import Draw
from operands import FLOATS, INTEGERS, NUMBERS, SIGNED, Array, Values, cast, is_float

# The error of a pairwise sum, in epsilons of the sum of its terms' sizes.
SUM_ERROR = 4


def reduction(draw: Draw, array: Array, options: dict[str, Any] | None = None, **traits: Any) -> Call:
    options = dict(options or {})
    if draw.chance(0.7):
        options.setdefault("axis", draw.axes(array.ndim))
    if draw.chance(0.25):
        options["keepdims"] = True
    gives_scalar = "axis" not in options and "keepdims" not in options
    return Call([array], options, gives_scalar=gives_scalar, **{"takes_out": True, "axis_alone": True, **traits})


def wider_dtype(draw: Draw, array: Array, among: list[str] = NUMBERS) -> dict[str, Any]:
    """Now and then, a `dtype` to compute in that is of the array's kind or a higher one."""
    if array.dtype == "bfloat16" or draw.chance(0.75):
        return {}
    return {"dtype": draw.choice([name for name in among if np.can_cast(array.dtype, name, "same_kind")])}


def mean_dtypes(array: Array) -> list[str]:
    """Integers are not rounded to float16 before they are averaged, as they are in NumPy."""
    return FLOATS if is_float(array.dtype) else ["float32", "float64"]


def summable(draw: Draw, least_rank: int = 0) -> Array:
    dtype = draw.dtype()
    return draw.array(draw.shape(least_rank), dtype, "tame" if is_float(dtype) or draw.chance(0.5) else "wild")


def of_sizes(function: Function, factor: float = SUM_ERROR) -> Function:
    return lambda x, **options: factor * function(abs(x), **options)


@recipe("sum nansum mean nanmean")
def total(draw: Draw, name: str) -> Call:
    array = summable(draw)
    options = wider_dtype(draw, array, mean_dtypes(array) if "mean" in name else NUMBERS)
    if name == "sum" and draw.chance(0.1):
        array, options = draw.array(spread="finite"), {"dtype": draw.choice(["bool", *SIGNED])}
    return reduction(draw, array, options, ulps=1, cancels=of_sizes(namesake(name)), any_zero=True)


def factors(draw: Draw) -> Array:
    """Floats near 1, which no order of multiplying overflows. They differ, so their rounding errors do too."""
    array = summable(draw)
    if not is_float(array.dtype):
        return array
    values = array.over(array.buffer).astype(np.float64)
    near_one = np.copysign(1 + draw.bulk.uniform(-1, 1, array.shape) / max(array.size, 2) ** 0.5, values)
    return draw.laid_out(cast(np.where(np.isfinite(values), near_one, values), array.dtype))


@recipe("prod")
def product(draw: Draw, name: str) -> Call:
    def cancels(x: Values, **options: Any) -> Any:
        return abs(np.prod(x, **options)) * np.sqrt(np.sum(np.ones_like(x), **options)) * 2

    array = factors(draw)
    options = wider_dtype(draw, array, FLOATS if is_float(array.dtype) else INTEGERS)
    return reduction(draw, array, options, ulps=1, cancels=cancels)


@recipe("var variance std nanstd")
def spread(draw: Draw, name: str) -> Call:
    array = draw.array(spread="tame")
    # For integers NumPy's `nanstd` is `std`, which divides by 0 where the other gives NaN.
    function = namesake("var" if "var" in name else name if is_float(array.dtype) else "std")

    def cancels(x: Values, **options: Any) -> Any:
        # Rounding the mean shifts every deviation alike, which only shows where they are about as small.
        spread, blur = function(x, **options), np.max(abs(x), initial=0, where=np.isfinite(x))
        return 2 * SUM_ERROR * spread + (blur**2 * 1e-6 if "var" in name else 2 * blur * (spread < blur * 1e-3))

    options = wider_dtype(draw, array, mean_dtypes(array)) | draw.options(ddof=draw.choice([1, 1, 2]))
    return reduction(draw, array, options, numpy=function, ulps=2, cancels=cancels)


@recipe("min max nanmin nanmax")
def extreme(draw: Draw, name: str) -> Call:
    return reduction(draw, draw.array(spread=draw.choice(["wild", "tame", "ties"])), any_zero=True)


@recipe("argmin argmax")
def locate(draw: Draw, name: str) -> Call:
    array = draw.array(spread=draw.choice(["wild", "tame", "ties"]))
    call = reduction(draw, array, gives_indices=True)
    if "axis" in call.options:
        call.options["axis"] = draw.axis(array.ndim)
    return call


@recipe("any all countNonzero")
def truth(draw: Draw, name: str) -> Call:
    return reduction(draw, draw.array(spread=draw.choice(["wild", "sparse"])), gives_indices=True)


@recipe("norm")
def norm(draw: Draw, name: str) -> Call:
    def numpy(x: Values, ord: float = 2, **options: Any) -> Any:
        return np.linalg.vector_norm(x, ord=ord, **options)

    options = draw.options(ord=draw.choice([0, 1, 2, 3, 0.5, np.inf, -np.inf, -1]))
    return reduction(
        draw,
        draw.array(spread="tame"),
        options,
        numpy=numpy,
        ulps=1,
        cancels=of_sizes(numpy, 3 * SUM_ERROR),
        axis_alone=False,
    )


def in_floats(x: Values) -> Values:
    return x if x.dtype.kind == "f" else x.astype(np.float64)


def logsumexp(x: Values, axis: Any = None, keepdims: bool = False) -> Any:
    x = in_floats(x)
    peak = np.max(x, axis, keepdims=True, initial=-np.inf)
    peak = np.where(np.isfinite(peak), peak, 0)
    result = np.log(np.sum(np.exp(x - peak), axis, keepdims=True)) + peak
    return result if keepdims else np.squeeze(result, axis)


@recipe("logsumexp")
def log_of_total(draw: Draw, name: str) -> Call:
    def cancels(x: Values, **options: Any) -> Any:
        return SUM_ERROR * (1 + np.log(np.sum(np.ones_like(x), **options)))

    return reduction(draw, draw.array(spread="tame"), numpy=logsumexp, ulps=2, cancels=cancels)


@recipe("softmax logSoftmax")
def softmax(draw: Draw, name: str) -> Call:
    def shifted(x: Values, axis: int) -> Any:
        return in_floats(x) - np.max(in_floats(x), axis, keepdims=True, initial=-np.inf)

    def numpy(x: Values, axis: int = -1) -> Any:
        logarithm = shifted(x, axis) - np.log(np.sum(np.exp(shifted(x, axis)), axis, keepdims=True))
        return np.exp(logarithm) if name == "softmax" else logarithm

    def cancels(x: Values, axis: int = -1) -> Any:
        # The subtraction of the greatest value rounds, and `exp` magnifies that.
        return (SUM_ERROR + abs(shifted(x, axis))) * (numpy(x, axis) if name == "softmax" else 1)

    array = draw.array(draw.shape(1), spread="tame")
    options = draw.options(axis=draw.axis(array.ndim))
    return Call([array], options, numpy, ulps=4, cancels=cancels, takes_out=True, axis_alone=True, any_zero=True)


@recipe("layerNorm")
def layer_norm(draw: Draw, name: str) -> Call:
    def numpy(x: Values, scale: Any = 1, bias: Any = 0, eps: float = 1e-5) -> Any:
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + eps) * scale + bias

    def cancels(x: Values, scale: Any = 1, bias: Any = 0, eps: float = 1e-5) -> Any:
        sizes = abs(x) + abs(x).mean(-1, keepdims=True)
        return SUM_ERROR * (sizes / np.sqrt(x.var(-1, keepdims=True) + eps) * abs(scale) + abs(bias))

    array = draw.array(draw.shape(1), draw.dtype(FLOATS), "tame")
    scale, bias = (draw.array(array.shape[-1:], array.dtype, "finite") for _ in range(2))
    return Call(
        [array],
        draw.options(scale=scale, bias=bias, eps=0.01),
        numpy,
        ulps=2,
        cancels=cancels,
        any_zero=True,
        takes_out=True,
    )


@recipe("cumsum cumprod")
def running(draw: Draw, name: str) -> Call:
    def cancels(x: Values, **options: Any) -> Any:
        return namesake(name)(abs(x), **options) * np.sqrt(np.cumsum(np.ones_like(x), **options)) * 2

    array = summable(draw) if name == "cumsum" else factors(draw)
    options = wider_dtype(draw, array, NUMBERS if name == "cumsum" or is_float(array.dtype) else INTEGERS)
    options |= draw.options(axis=draw.axis(array.ndim))
    return Call([array], options, ulps=1, cancels=cancels, takes_out=True, axis_alone=True, any_zero=True)


@recipe("diff")
def diff(draw: Draw, name: str) -> Call:
    def numpy(x: Values, **options: Any) -> Any:
        return np.diff(x, **options).copy()

    draw.half = "float16"
    array = draw.array()
    options = draw.options(n=draw.choice([0, 1, 2, 3, 9, -1]), axis=draw.axis(array.ndim))
    for end in ("prepend", "append"):
        if array.ndim and draw.chance(0.2):
            shape = list(array.shape)
            shape[options.get("axis", -1) % array.ndim] = draw.randint(0, 2)
            options[end] = draw.array(draw.choice([(), tuple(shape)]), array.dtype if draw.chance(0.7) else None)
    return Call([array], options, numpy)
