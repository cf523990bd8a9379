"""Views, and the copies that rearrange an array."""

from typing import Any

import numpy as np
from call import Call, recipe, require
from draw import Draw
from operands import NUMBERS, Array, Values, Weak


@recipe("slice")
def slicing(draw: Draw, name: str) -> Call:
    array = draw.array()
    specs: list[Any] = []
    for extent in (*array.shape, 1)[: draw.randint(0, array.ndim + draw.chance(0.05))]:
        start, stop = (draw.choice([None, draw.randint(-extent - 2, extent + 2)]) for _ in range(2))
        step = draw.choices([None, 1, 2, -1, -2, 5, 0], [9, 3, 6, 6, 6, 2, 0.5])[0]
        specs.append(draw.randint(-extent, extent) if draw.chance(0.25) else slice(start, stop, step))
    for extra in (None, ...):
        if draw.chance(0.25):
            specs.insert(draw.randint(0, len(specs)), extra)

    def text(spec: Any) -> str:
        if isinstance(spec, slice):
            return ":".join("" if bound is None else str(bound) for bound in (spec.start, spec.stop, spec.step))
        return "..." if spec is ... else str(spec)

    def value(spec: Any) -> Any:
        return (spec.start, spec.stop, spec.step) if isinstance(spec, slice) else "..." if spec is ... else spec

    given = [", ".join(map(text, specs))] if specs and draw.chance(0.5) else [*map(value, specs)]
    return Call([array, *given], numpy=lambda x, *_: x[(*specs, *[...] * (... not in specs))])


@recipe("reshape")
def reshape(draw: Draw, name: str) -> Call:
    array = draw.array()
    extents, left = [], array.size
    for _ in range(draw.randint(0, 3)):
        extents.append(
            draw.choice([factor for factor in (1, 2, 3, 4, 5, *array.shape) if factor and left % factor == 0])
        )
        left //= extents[-1]
    extents.insert(draw.randint(0, len(extents)), draw.choices([left, -1, left + 1], [12, 6, 1])[0])
    options = draw.options(order=draw.choice("CF"), copy=draw.chance(0.4))
    return Call([array, tuple(extents)], options, lambda x, shape, **options: x.reshape(shape, **options))


@recipe("ravel")
def ravel(draw: Draw, name: str) -> Call:
    return Call([draw.array()], draw.options(order=draw.choice("CF")))


@recipe("transpose")
def transpose(draw: Draw, name: str) -> Call:
    array = draw.array()
    axes = [axis - draw.choice([0, array.ndim]) for axis in draw.sample(range(array.ndim), array.ndim)]
    return Call([array, tuple(axes[draw.chance(0.05) :])][: draw.choice([1, 2, 2])])


@recipe("swapaxes moveaxis")
def move_axes(draw: Draw, name: str) -> Call:
    array = draw.array()
    if name == "moveaxis" and draw.chance(0.5):
        count = draw.randint(0, array.ndim)
        return Call([array, *(tuple(draw.sample(range(array.ndim), count)) for _ in range(2))])
    return Call([array, draw.axis(array.ndim), draw.axis(array.ndim)])


@recipe("squeeze flip")
def over_axes(draw: Draw, name: str) -> Call:
    def flip(x: Values, **options: Any) -> Any:
        flipped = np.flip(x, **options)
        return flipped if x.ndim else x

    array = draw.array()
    units = tuple(axis for axis, extent in enumerate(array.shape) if extent == 1)
    axes = units[: draw.randint(0, 2)] if name == "squeeze" and draw.chance(0.7) else draw.axes(array.ndim)
    return Call([array], draw.options(axis=axes), flip if name == "flip" else None, axis_alone=True)


@recipe("expandDims")
def expand_dims(draw: Draw, name: str) -> Call:
    array = draw.array()
    return Call(
        [array, draw.choice([draw.axis(array.ndim + 1), (draw.axis(array.ndim + 2), draw.axis(array.ndim + 2))])]
    )


@recipe("broadcastTo")
def broadcast_to(draw: Draw, name: str) -> Call:
    shape = draw.shape()
    return Call([draw.array(draw.narrowed(shape)), shape])


@recipe("diagonal")
def diagonal(draw: Draw, name: str) -> Call:
    def numpy(x: Values, **options: Any) -> Any:
        view = np.diagonal(x, **options)
        # It is as writable as its array.
        view.flags.writeable = x.flags.writeable
        return view

    array = draw.array(draw.shape(1 if draw.chance(0.05) else 2))
    options = draw.options(offset=draw.randint(-3, 3))
    if draw.chance(0.4):
        options |= {"axis1": draw.axis(array.ndim), "axis2": draw.axis(array.ndim)}
    return Call([array], options, numpy)


@recipe("view")
def view(draw: Draw, name: str) -> Call:
    def numpy(x: Values, dtype: str) -> Any:
        result = x.view(dtype)
        # Strides count elements, so a view cannot start within one.
        used = [stride for extent, stride in zip(result.shape, result.strides) if extent > 1]
        require(result.size == 0 or all(step % result.itemsize == 0 for step in [*used, array.offset * x.itemsize]))
        return result

    array = draw.array(dtype=draw.choice(NUMBERS))
    return Call([array, draw.choice(NUMBERS)], numpy=numpy)


@recipe("asStrided")
def as_strided(draw: Draw, name: str) -> Call:
    def numpy(x: Values, **_: Any) -> Any:
        return wanted.over(x)

    wanted = draw.array()
    whole = Array(wanted.buffer, wanted.buffer.shape, (1,), 0)
    return Call([whole], {"shape": wanted.shape, "strides": wanted.strides, "offset": wanted.offset}, numpy)


@recipe("sharesMemory")
def shares_memory(draw: Draw, name: str) -> Call:
    buffer = draw.values(60, draw.dtype(), "ties")
    views = [
        Array(buffer, (draw.randint(0, 3), 3), (draw.randint(7, 13), draw.randint(1, 3)), draw.randint(0, 20))
        for _ in "ab"
    ]
    return Call(views, gives_scalar=True)


@recipe("slidingWindowView")
def sliding_window_view(draw: Draw, name: str) -> Call:
    array = draw.array(draw.shape(1, 3, min(draw.budget, 5000)))
    axes = tuple(draw.axis(array.ndim) for _ in range(draw.randint(1, 2))) if draw.chance(0.6) else None
    extents = array.shape if axes is None else [array.shape[axis % array.ndim] for axis in axes]
    window = tuple(draw.randint(draw.chance(0.95), min(extent, 3) + draw.chance(0.1) or 1) for extent in extents)
    options = {} if axes is None else {"axis": axes[0] if len(axes) == 1 else axes}
    function = np.lib.stride_tricks.sliding_window_view
    return Call([array, window[0] if len(window) == 1 else window], options, function, axis_alone=True)


@recipe("split")
def split(draw: Draw, name: str) -> Call:
    array = draw.array(draw.shape(1))
    bounds = tuple(sorted(draw.randint(-2, max(array.shape) + 1) for _ in range(draw.randint(0, 3))))
    return Call(
        [array, draw.choice([bounds, draw.randint(0, 3)])], draw.options(axis=draw.axis(array.ndim)), axis_alone=True
    )


@recipe("unstack")
def unstack(draw: Draw, name: str) -> Call:
    def numpy(x: Values, axis: int = 0) -> Any:
        return [np.moveaxis(x, axis, 0)[index, ...] for index in range(len(np.unstack(x, axis=axis)))]

    array = draw.array(draw.shape(budget=min(draw.budget, 100)))
    return Call([array], draw.options(axis=draw.axis(array.ndim)), numpy, axis_alone=True)


@recipe("concatenate stack")
def join(draw: Draw, name: str) -> Call:
    first = draw.array()
    axis = draw.axis(first.ndim + (name == "stack"))
    options = draw.options(axis=None if name == "concatenate" and draw.chance(0.15) else axis)
    arrays: list[Array | Weak] = [first]
    for _ in range(draw.randint(0, 2)):
        shape = list(first.shape)
        if shape and (name == "concatenate" or draw.chance(0.03)):
            along = (options.get("axis") or 0) % len(shape)
            shape[along] = draw.randint(0, shape[along] + 1)
        arrays.append(draw.array(tuple(shape), first.dtype if draw.chance(0.6) else None))
    if draw.half == "float16" and draw.chance(0.15):
        options["dtype"] = draw.dtype()
    elif first.ndim > 0 and 0 < first.size <= 64 and draw.chance(0.1):
        arrays = [first, draw.nested(first.shape, first.dtype)]
    return Call([arrays], options, axis_alone=options.get("axis") is not None)


@recipe("tile")
def tile(draw: Draw, name: str) -> Call:
    reps = tuple(draw.choices([0, 1, 2, 3, -1], [1, 12, 12, 5, 0.3], k=draw.randint(0, 3)))
    return Call([draw.array(draw.shape(budget=draw.budget // 2)), reps[0] if len(reps) == 1 else reps])


@recipe("repeat")
def repeat(draw: Draw, name: str) -> Call:
    array = draw.array()
    options = draw.options(axis=draw.axis(array.ndim))
    extent = array.shape[options["axis"] % array.ndim] if options and array.ndim else array.size
    counts = draw.laid_out(
        draw.bulk.integers(0, 4, extent + draw.chance(0.05)).astype(draw.choice(["int32", "uint8", "int64"]))
    )
    return Call([array, counts if draw.chance(0.4) else draw.randint(0, 3)], options, axis_alone=True)


@recipe("roll")
def roll(draw: Draw, name: str) -> Call:
    array = draw.array()
    shifts = tuple(draw.randint(-2 * array.size - 1, 2 * array.size + 1) for _ in range(draw.choice([1, 1, 2, 3])))
    axes = tuple(draw.axis(array.ndim) for _ in range(draw.choice([1, len(shifts), len(shifts), 2])))
    options = draw.options(axis=axes[0] if len(axes) == 1 else axes)
    return Call([array, shifts[0] if len(shifts) == 1 else shifts], options, axis_alone=True)


@recipe("pad")
def pad(draw: Draw, name: str) -> Call:
    array = draw.array(draw.shape(1, 3, draw.budget // 2))
    most = 1 if draw.budget < 10 else 9 // array.ndim

    def pairs(most: int) -> Any:
        table = tuple((draw.randint(0, most), draw.randint(0, most)) for _ in array.shape)
        return draw.choice([table, table, table[0], table[0][0], table[:1]])

    options = draw.options(mode=draw.choice(["constant", "edge", "reflect", "symmetric", "wrap"]))
    if options.get("mode", "constant") == "constant" or draw.chance(0.03):
        options |= draw.options(constantValues=pairs(9))
    return Call([array, -1 if draw.chance(0.02) else pairs(most)], options)


@recipe("triu tril diag")
def triangle(draw: Draw, name: str) -> Call:
    def diag(x: Values, **options: Any) -> Any:
        return np.diag(x, **options).copy()

    shape = draw.shape(1, 2 if name == "diag" and draw.chance(0.9) else 4)
    array = draw.array((round(shape[0] ** 0.5),) if len(shape) == 1 else shape)
    return Call([array], draw.options(k=draw.randint(-3, 3)), diag if name == "diag" else None)
