"""Products of vectors, matrices and tensors."""

import string
from typing import Any

import numpy as np
from call import Call, Function, recipe
from draw import Draw, Spread
from operands import Array, Shape, is_float


def extents(draw: Draw, count: int, per_operand: int = 2) -> list[int]:
    most = max(round(1.4 * min(draw.budget, 20_000) ** (1 / per_operand)), 2)
    return [
        draw.choices([0, 1, draw.randint(1, most), draw.randint(most // 2, most)], [1, 4, 12, 12])[0]
        for _ in range(count)
    ]


def operands(draw: Draw, *shapes: Shape, floats: Spread = "tame") -> list[Any]:
    first = draw.dtype()
    dtypes = [first if draw.chance(0.75) else draw.dtype() for _ in shapes]
    exact = not any(map(is_float, dtypes)) and "uint64" not in dtypes
    arrays = [draw.array(shape, dtype, "wild" if exact else floats) for shape, dtype in zip(shapes, dtypes)]
    if len(arrays) == 2 and arrays[1].ndim > 0 and 0 < arrays[1].size <= 64 and draw.chance(0.15):
        return [arrays[0], draw.nested(shapes[1], dtypes[0])]
    return arrays


def product(arguments: list[Any], options: dict[str, Any], function: Function, **traits: Any) -> Call:
    def cancels(*arguments: Any, **options: Any) -> Any:
        def each(convert: Function) -> Any:
            def converted(value: Any) -> Any:
                return convert(value) if isinstance(value, np.ndarray) else value

            return function(*map(converted, arguments), **{key: converted(value) for key, value in options.items()})

        return each(np.abs) * (1 + np.sqrt(each(np.ones_like)))

    return Call(arguments, options, function, ulps=1, cancels=cancels, any_zero=True, **traits)


def misfit(draw: Draw, extent: int) -> int:
    return extent + draw.chance(0.03)


@recipe("matmul")
def matmul(draw: Draw, name: str) -> Call:
    def numpy(a: Any, b: Any, bias: Any = None) -> Any:
        result = np.matmul(a, b)
        return result if bias is None else result + np.broadcast_to(bias, result.shape)

    m, k, n = extents(draw, 3)
    batch = draw.shape(0, 2, budget=4) if draw.chance(0.4) else ()
    left = (k,) if draw.chance(0.15) else (*draw.narrowed(batch), m, k)
    right = (k,) if draw.chance(0.15) else (*draw.narrowed(batch), misfit(draw, k), n)
    a, b = operands(draw, left, right)
    has_bias = isinstance(b, Array) and a.dtype == b.dtype and len(right) > 1 and draw.chance(0.3)
    return product([a, b], {"bias": draw.array((n,), a.dtype, "finite")} if has_bias else {}, numpy, takes_out=True)


@recipe("dot")
def dot(draw: Draw, name: str) -> Call:
    m, k, n = extents(draw, 3)
    left = draw.choice([(), (k,), (k,), (m, k), (m, k), (2, m, k)])
    right = draw.choice([(), (k,), (k,), (misfit(draw, k), n), (k, n), (2, k, n)])
    return product(operands(draw, left, right), {}, np.dot, gives_scalar=len(left) == len(right) == 1)


@recipe("outer")
def outer(draw: Draw, name: str) -> Call:
    shapes = [draw.shape(0, 2, budget=round(draw.budget**0.5) + 1) for _ in range(2)]
    return Call(operands(draw, *shapes), any_zero=True)


@recipe("tensordot")
def tensordot(draw: Draw, name: str) -> Call:
    count = draw.randint(0, 2)
    shared = extents(draw, count, 4)
    left, right = extents(draw, draw.randint(0, 2), 4) + shared, shared + extents(draw, draw.randint(0, 2), 4)
    if draw.chance(0.4):
        options = {} if count == 2 else {"axes": count}
        return product(operands(draw, tuple(left), tuple(right)), options, np.tensordot)
    orders = [draw.sample(range(len(side)), len(side)) for side in (left, right)]
    places = [range(len(left) - count, len(left)), range(count)]
    axes = tuple(tuple(order.index(place) for place in summed) for order, summed in zip(orders, places))
    shapes = [tuple(side[axis] for axis in order) for side, order in zip((left, right), orders)]
    return product(operands(draw, *shapes), {"axes": axes}, np.tensordot)


@recipe("einsum")
def einsum(draw: Draw, name: str) -> Call:
    def numpy(spec: str, *arrays: Any) -> Any:
        return np.array(np.einsum(spec, *arrays))

    letters = draw.sample(string.ascii_letters, 4)
    sizes = dict(zip(letters, extents(draw, 4, 4)))
    batch = draw.shape(0, 2, budget=3) if draw.chance(0.3) else None
    terms, shapes = [], []
    for _ in range(draw.choice([1, 2, 2, 2, 3])):
        own = (
            draw.choices(letters, k=draw.randint(0, 3))
            if draw.chance(0.3)
            else draw.sample(letters, draw.randint(1, 3))
        )
        shape = [1 if draw.chance(0.03) else sizes[letter] for letter in own]
        if batch is not None and draw.chance(0.8):
            place = draw.randint(0, len(own))
            own.insert(place, "...")
            shape[place:place] = draw.narrowed(batch)
        terms.append("".join(own))
        shapes.append(tuple(shape))
    spec = ",".join(terms)
    if draw.chance(0.7):
        used = sorted({letter for letter in spec if letter.isalpha()})
        kept = draw.sample(used, draw.randint(0, len(used))) + ["..."] * ("..." in spec and draw.chance(0.95))
        spec += "->" + "".join(draw.sample(kept, len(kept)))
    # An axis of one operand alone is summed before it is multiplied, which shows beside an infinity.
    return product([spec, *operands(draw, *shapes, floats="finite")], {}, numpy)


@recipe("trace")
def trace(draw: Draw, name: str) -> Call:
    (array,) = operands(draw, draw.shape(1 if draw.chance(0.05) else 2))
    options = draw.options(offset=draw.randint(-2, 2))
    if draw.chance(0.4):
        options |= {"axis1": draw.axis(array.ndim), "axis2": draw.axis(array.ndim)}
    return product([array], options, np.trace, gives_scalar=True, takes_out=True)
