"""Seeded choices of shapes, dtypes, values and layouts."""

import math
import random
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from operands import DTYPES, FLOATS, INTEGERS, MAX_SAFE_INTEGER, Array, Shape, Values, Weak, cast, is_float

T = TypeVar("T")

# wild: the whole range, with its extremes. tame: moderate, now and then with NaN or an infinity.
# finite: moderate. ties: a few small whole numbers. sparse: mostly zero.
Spread = Literal["wild", "tame", "finite", "ties", "sparse"]

NON_FINITE = [math.nan, math.inf, -math.inf]
EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 2.0, 3.0, -3.0, math.pi, math.pi / 2, 127.5, 255.5, 2.0**31]
EDGES += [88.7, -103.0, 709.7, -745.0, 65504.0, 65520.0, 2.0**63, 2.0**64, 6e-8, 1e-45, 5e-324, 3.4e38, 1.7e308]


class Draw(random.Random):
    """The source of one case. No array that it makes has many more than `budget` elements."""

    def __init__(self, seed: str, budget: int) -> None:
        super().__init__(seed)
        self.budget = budget
        self.bulk = np.random.default_rng(self.getrandbits(64))
        # One half type to a case, as the oracle has float16 stand in for bfloat16. A recipe may insist on float16.
        self.half = "bfloat16" if self.chance(0.3) else "float16"

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def options(self, **choices: Any) -> dict[str, Any]:
        """About half of `choices`."""
        return {name: value for name, value in choices.items() if self.chance(0.5)}

    def dtype(self, among: Sequence[str] = DTYPES) -> str:
        floats = [name for name in among if name in FLOATS]
        name = self.choice(floats if floats and self.chance(0.35) else among)
        return self.half if name == "float16" else name

    def shape(self, least_rank: int = 0, most_rank: int = 4, budget: int | None = None) -> Shape:
        ranks = [rank for rank in (0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5) if least_rank <= rank <= most_rank]
        rank, room = self.choice(ranks), self.uniform(0.4, 1) * (budget or self.budget)
        extents: list[int] = []
        for left in range(rank, 0, -1):
            fair = room ** (1 / left)
            extent = round(room) if left == 1 else self.choice([1, 2, 3, round(fair), round(fair * self.uniform(1, 2))])
            extents.append(max(extent, 1))
            room /= extents[-1]
        self.shuffle(extents)
        if extents and self.chance(0.07):
            extents[self.randrange(rank)] = 0
        return tuple(extents)

    def narrowed(self, shape: Shape) -> Shape:
        """A shape that broadcasts to `shape`, or now and then one that may not."""
        if self.chance(0.03):
            return (*shape[:-1], shape[-1] + 1 if shape else 2)
        if self.chance(0.5):
            return shape
        return tuple(1 if self.chance(0.3) else extent for extent in shape[self.randint(0, len(shape)) :])

    def axis(self, rank: int) -> int:
        """An axis from either end, or now and then one that is out of range."""
        return self.choice([rank + 1, -rank - 2]) if rank == 0 or self.chance(0.03) else self.randrange(-rank, rank)

    def axes(self, rank: int) -> int | Shape:
        if self.chance(0.6 if rank else 0.2):
            return self.axis(rank)
        listed = [axis - self.choice([0, rank]) for axis in self.sample(range(rank), self.randint(0, rank))]
        return tuple(listed + listed[:1] if self.chance(0.03) else listed)

    def values(self, count: int, dtype: str, spread: Spread) -> Values:
        bulk = self.bulk

        def mixed(values: Values, others: Values, share: float) -> Values:
            return np.where(bulk.random(count) < share, others, values)

        if dtype == "bool":
            return bulk.random(count) < self.choice([0.1, 0.5, 0.5, 0.95])
        if spread in ("ties", "sparse"):
            values = bulk.integers(0 if dtype[0] == "u" else -3, 4, count).astype(np.float64)
            values = mixed(values, np.zeros(count), self.choice([0.5, 0.95]) if spread == "sparse" else 0)
            specials = bulk.choice([*NON_FINITE, -0.0], count)
            return cast(mixed(values, specials, self.choice([0, 0, 0.15]) if is_float(dtype) else 0), dtype)
        if not is_float(dtype):
            limits = np.iinfo(dtype)
            values = bulk.integers(max(limits.min, -9), 70 if spread == "wild" else 10, count).astype(dtype)
            if spread != "wild":
                return values
            extremes = np.array(
                [limits.min, limits.min + 1, limits.max, limits.max - 1, 0, 1, -1 % (limits.max + 1)], dtype
            )
            values = mixed(values, np.frombuffer(bulk.bytes(values.nbytes), dtype), 0.3)
            return mixed(values, bulk.choice(extremes, count), 0.2)
        values = bulk.normal(self.choice([0, 0, 1, 20]), self.choice([0.3, 1, 8]), count)
        if spread == "wild":
            reach = {"float16": 26, "float64": self.choice([60, 1080])}.get(dtype, self.choice([30, 152]))
            values = mixed(values, np.ldexp(bulk.normal(size=count), bulk.integers(-reach, reach, count)), 0.3)
            values = mixed(values, bulk.choice(EDGES + 2 * NON_FINITE, count), 0.25)
        elif spread == "tame" and self.chance(0.25):
            values = mixed(values, bulk.choice(NON_FINITE, count), 1.5 / max(count, 3))
        return cast(values, dtype)

    def array(self, shape: Shape | None = None, dtype: str | None = None, spread: Spread = "wild") -> Array:
        shape = self.shape() if shape is None else shape
        return self.laid_out(
            self.values(math.prod(shape), dtype or self.dtype(), spread).reshape(shape), may_repeat=True
        )

    def target(self, shape: Shape | None = None, dtype: str | None = None, spread: Spread = "wild") -> Array:
        """An array to write to, which is seldom read-only."""
        array = self.array(shape, dtype, spread)
        return self.target(array.shape, array.dtype, spread) if array.repeats and self.chance(0.8) else array

    def laid_out(self, values: Values, may_repeat: bool = False) -> Array:
        """`values` in C order, in F order, or with axes permuted, stepped, reversed and padded."""
        shape, is_plain = values.shape, self.chance(0.55)
        fastest_first = list(range(values.ndim))[:: self.choice([-1, -1, -1, 1])]
        if not is_plain and self.chance(0.5):
            self.shuffle(fastest_first)
        strides, offset, span = [0] * values.ndim, 0 if is_plain else self.randint(0, 2), 1
        start = offset
        for axis in fastest_first:
            step = 1 if is_plain else self.choice([1, 1, 1, -1, -1, 2, -2, 3] + [0] * may_repeat)
            step = step if span * abs(step) <= 2 * values.size else 1
            strides[axis] = step * span
            offset += max(shape[axis] - 1, 0) * max(-strides[axis], 0)
            span *= max((shape[axis] - 1) * abs(step) + 1 + (not is_plain and self.chance(0.2)), 1)
        buffer = self.values(start + span if values.size else 0, values.dtype.name, "ties")
        array = Array(buffer, shape, tuple(strides), offset if values.size else 0)
        np.lib.stride_tricks.as_strided(
            buffer.view(f"u{buffer.itemsize}")[array.offset :], shape, [stride * buffer.itemsize for stride in strides]
        )[...] = values.view(f"u{buffer.itemsize}")
        return array

    def alias(self, array: Array) -> Array:
        """Another view of the same elements, of the same shape."""
        strides, offset = list(array.strides), array.offset
        if array.ndim > 1 and array.shape[0] == array.shape[-1]:
            strides[0], strides[-1] = strides[-1], strides[0]
        if array.ndim > 0 and array.size > 0 and self.chance(0.5):
            offset += (array.shape[0] - 1) * strides[0]
            strides[0] *= -1
        return Array(array.buffer, array.shape, tuple(strides), offset)

    def scalar(self, beside: str, spread: Spread = "wild") -> Weak:
        # NumPy has no bfloat16 to round a scalar to, so these are exact in it.
        integers, fractions = [0, 1, 2, 3, 7, -1, -2, 100], [0.5, -1.5, 2.25, 0.125]
        if spread == "wild":
            fractions += [-0.0, *NON_FINITE]
        if spread == "wild" and self.half == "float16":
            integers += [127, 128, 255, 256, -129, 70000, 2**31, -(2**31), 2**32, MAX_SAFE_INTEGER]
            fractions += [0.1, -1 / 3, 1e-9, 1e20, 1e300]
        if self.chance(0.1):
            return Weak(self.chance(0.5), beside)
        if self.chance(0.15):
            extremes = [2**63 - 1, -(2**63), 2**64 - 1] if spread == "wild" and beside in INTEGERS else []
            return Weak(self.choice(integers + 2 * extremes), beside, is_bigint=True)
        return Weak(self.choice(integers) if self.chance(0.5) else self.choice(fractions), beside)

    def nested(self, shape: Shape, beside: str, bools: bool = True) -> Weak:
        values = self.bulk.integers(0, 9, shape)
        fractions = values + (0.25 if self.half == "bfloat16" else 0.1)
        return Weak(self.choice([values, values, fractions, fractions] + [values > 4] * bools).tolist(), beside)

    def partner(self, first: Array, spread: Spread = "wild", among: Sequence[str] = DTYPES) -> Array | Weak:
        """An operand to go with `first`: an array of its dtype or another, a scalar, or a list."""
        shape = self.narrowed(first.shape)
        if self.chance(0.25):
            return self.scalar(first.dtype, spread)
        if self.chance(0.12) and 0 < math.prod(shape) <= 64:
            return self.nested(shape, first.dtype)
        if self.chance(0.05):
            return self.alias(first)
        return self.array(shape, first.dtype if self.chance(0.45) else self.dtype(among), spread)

    def indices(self, shape: Shape, extent: int, stray: float = 0.05) -> Array:
        """Indices from either end of an axis; with the chance `stray`, some lie outside it."""
        reach = 2 * extent + 2 if self.chance(stray) else max(extent, 1)
        dtype = self.choice(["int32", "int32", "int64", "float64", self.choice(INTEGERS)])
        least = 0 if dtype[0] == "u" or self.chance(0.5) else -reach
        return self.laid_out(cast(self.bulk.integers(least, reach, shape).astype(np.float64), dtype), may_repeat=True)
