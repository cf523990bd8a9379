"""Making arrays, copying them, and getting at their elements."""

from typing import Any

import numpy as np
from call import Call, namesake, recipe, require
from draw import Draw
from operands import NUMBERS, Values, Weak, cast
from oracle import each


def layout_options(draw: Draw) -> dict[str, Any]:
    return draw.options(dtype=draw.dtype(), order=draw.choice("CF"))


def converted(value: Any, dtype: Any) -> Values:
    """What `assign` makes of an array or a scalar. An integer has to fit."""
    return np.asarray(value, dtype) if isinstance(value, int) else cast(value, dtype)


@recipe("zeros ones empty")
def filled(draw: Draw, name: str) -> Call:
    shape = draw.shape()
    if name == "empty":
        shape = (*shape, 0)
    return Call([(*shape, -1) if draw.chance(0.03) else shape], layout_options(draw))


@recipe("zerosLike onesLike emptyLike")
def filled_like(draw: Draw, name: str) -> Call:
    return Call([draw.array((*draw.shape(), 0) if name == "emptyLike" else None)], layout_options(draw))


@recipe("full fullLike")
def full(draw: Draw, name: str) -> Call:
    def numpy(like: Any, value: Any, dtype: Any = None, order: str = "C") -> Any:
        shape, default = (like, own_dtype) if name == "full" else (like.shape, like.dtype)
        return np.full(shape, converted(value, dtype or default))

    like = draw.array()
    value = draw.scalar(like.dtype)
    own_dtype = np.asarray(value.value).dtype if value.is_bigint or isinstance(value.value, bool) else np.float64
    return Call([like.shape if name == "full" else like, value], layout_options(draw), numpy)


@recipe("array asarray")
def array(draw: Draw, name: str) -> Call:
    def numpy(data: Any, dtype: Any = None, order: str = "C") -> Any:
        typed = data if isinstance(data, np.ndarray) else np.array(data, np.float64)
        return np.array(cast(typed, dtype or typed.dtype), copy=True if name == "array" else None)

    if draw.chance(0.5):
        values = draw.bulk.integers(0, 200, [max(extent, 1) for extent in draw.shape(budget=min(draw.budget, 200))]) / 2
        return Call([values.tolist()], draw.options(dtype=draw.dtype()), numpy)
    return Call([draw.array()], layout_options(draw) if name == "array" else {}, numpy)


@recipe("fromBytes")
def from_bytes(draw: Draw, name: str) -> Call:
    def numpy(data: bytes, dtype: str, shape: Any = -1, order: Any = "C") -> Any:
        return np.frombuffer(data, dtype).reshape(shape, order=order)

    dtype, shape = draw.choice(NUMBERS), draw.shape()
    data = draw.values(int(np.prod(shape)) + draw.chance(0.05), dtype, "wild").tobytes()
    return Call([data], {"dtype": dtype} | draw.options(shape=shape, order=draw.choice("CF")), numpy)


@recipe("arange")
def arange(draw: Draw, name: str) -> Call:
    def numpy(*bounds: float, dtype: Any = "float64") -> Any:
        return np.arange(*bounds, dtype=dtype)

    scale = draw.choice([1, 1, 0.1, 0.25, 1 / 3])
    reach = min(draw.budget, 60)
    bounds = [
        draw.randint(0, reach) * scale,
        draw.randint(-2, reach) * scale,
        draw.choice([1, 2, 3, 3, -1, -2, 0]) * scale,
    ]
    dtypes = ["float32", "float64", "float16"] + (["int8", "int32", "int64"] if scale == 1 else [])
    return Call(bounds[: draw.randint(1, 3)], draw.options(dtype=draw.choice(dtypes)), numpy, any_zero=True)


@recipe("linspace")
def linspace(draw: Draw, name: str) -> Call:
    bounds = [draw.choice([0, 1, 100, draw.uniform(-99, 99)]) for _ in range(2)]
    options = draw.options(endpoint=draw.chance(0.3), dtype=draw.choice(["float16", "float32", "int8", "int64"]))
    return Call([*bounds, draw.choice([0, 1, 2, -1, *[draw.randint(3, draw.budget + 3)] * 6])], options)


@recipe("eye")
def eye(draw: Draw, name: str) -> Call:
    def numpy(n: int, m: int | None = None, **options: Any) -> Any:
        return np.eye(n, m, **options)

    rows, cols = draw.shape(2, 2, min(draw.budget, 200))
    return Call(
        [min(rows, round(draw.budget**0.5))], layout_options(draw) | draw.options(m=cols, k=draw.randint(-3, 3)), numpy
    )


@recipe("meshgrid")
def meshgrid(draw: Draw, name: str) -> Call:
    vectors = [draw.array((extent,)) for extent in draw.shape(1, 3)]
    options = draw.options(indexing=draw.choice(["xy", "ij"]), sparse=draw.chance(0.5))
    return Call([vectors], options, lambda vectors, **options: np.meshgrid(*vectors, **options))


@recipe("copy flatten")
def copy(draw: Draw, name: str) -> Call:
    return Call([draw.array()], draw.options(order=draw.choice("CF")), getattr(np.ndarray, name))


@recipe("astype")
def astype(draw: Draw, name: str) -> Call:
    def numpy(x: Values, dtype: str, order: str = "C") -> Any:
        return cast(x, dtype).copy()

    return Call([draw.array(), draw.dtype()], draw.options(order=draw.choice("CF")), numpy)


@recipe("ascontiguousarray asfortranarray")
def contiguous(draw: Draw, name: str) -> Call:
    # NumPy gives a 0-d array an axis.
    return Call([draw.array()], numpy=lambda x: namesake(name)(x).reshape(x.shape))


@recipe("assign")
def assign(draw: Draw, name: str) -> Call:
    def numpy(target: Values, source: Any) -> None:
        target[...] = converted(source, target.dtype).copy()

    draw.half = "float16"
    target = draw.target()
    source = draw.partner(target)
    is_list = isinstance(source, Weak) and isinstance(source.value, list)
    return Call([target, draw.alias(target) if is_list else source], numpy=numpy, writes=True)


@recipe("fill")
def fill(draw: Draw, name: str) -> Call:
    target = draw.target()
    return Call(
        [target, draw.scalar(target.dtype)], numpy=lambda a, value: a.fill(converted(value, a.dtype)), writes=True
    )


def some_index(draw: Draw, extent: int) -> int:
    return extent if draw.chance(0.03) else draw.randint(-extent, max(extent - 1, 0))


@recipe("get")
def get(draw: Draw, name: str) -> Call:
    array = draw.array()
    return Call(
        [array, *(some_index(draw, extent) for extent in array.shape)], numpy=lambda x, *at: x[at], gives_scalar=True
    )


@recipe("item")
def item(draw: Draw, name: str) -> Call:
    array = draw.array()
    index = [some_index(draw, array.size)] if draw.chance(0.9) else []
    return Call([array, *index], numpy=lambda x, *at: x.dtype.type(x.item(*at)), gives_scalar=True)


@recipe("set setItem")
def set_element(draw: Draw, name: str) -> Call:
    def numpy(target: Values, *rest: Any) -> None:
        require(target.flags.writeable)
        place = rest[:-1] if name == "set" else np.unravel_index(range(target.size)[rest[0]], target.shape)
        target[place] = converted(rest[-1], target.dtype)

    target = draw.target()
    indices = [some_index(draw, extent) for extent in (target.shape if name == "set" else [target.size])]
    return Call([target, *indices, draw.scalar(target.dtype)], numpy=numpy, writes=True)


@recipe("tobytes")
def tobytes(draw: Draw, name: str) -> Call:
    array = draw.array(dtype=draw.choice(NUMBERS), spread="finite")
    return Call([array], draw.options(order=draw.choice("CF")), np.ndarray.tobytes, gives_data=True)


@recipe("tolist")
def tolist(draw: Draw, name: str) -> Call:
    def numpy(x: Values) -> Any:
        return each(lambda value: Weak(value, x.dtype.name, is_bigint=x.dtype.name.endswith("int64")), x.tolist())

    return Call([draw.array(draw.shape(budget=min(draw.budget, 3000)))], numpy=numpy, gives_data=True)
