"""Writes how NumPy prints seeded arrays: `python3 scripts/printing_fixture.py [COUNT] > tests/fixtures/printing.tsv`.

A line has the dtype, the shape, the bytes in hex of values that repeat to fill it, `str` and `repr`.
A `|` stands for a line break.
"""

import sys
from collections.abc import Iterator

import numpy as np

FLOATS = ["float16", "float32", "float64"]
OTHERS = ["bool", "int8", "int32", "int64", "uint8", "uint64"]
SMALL_SHAPES = [(), (), (1,), (4,), (6,), (2, 3), (2, 1, 2), (23,), (0,), (2, 0), (2, 1, 1, 14)]
LARGE_SHAPES = [(1001,), (40, 30), (2, 501), (200, 6), (7, 1, 150)]
SPECIALS = [np.nan, np.inf, -np.inf, 0.0, -0.0]
EDGES = [1e-4, 0.5, 999.0, 1e3, 1e6, 1e8, 1e16, 1e23, 0.999999999, 2.0**-10, 2.0**-9, 2.0**-14, 5e-324, 1e-100]


def sample(rng: np.random.Generator, dtype: np.dtype) -> np.ndarray:
    count, style = int(rng.integers(1, 6)), rng.integers(5)
    any_bits = rng.integers(0, 256, count * dtype.itemsize, dtype="uint8").view(dtype)
    if dtype.kind == "b":
        return rng.random(count) < 0.7
    if style == 0:
        return any_bits
    if dtype.kind != "f":
        return any_bits >> dtype.type(rng.integers(8 * dtype.itemsize))
    values = rng.choice(EDGES, count // 3 + 1) if style == 1 else rng.normal(size=count) * 10.0 ** rng.integers(-4, 8)
    values = values.round(rng.integers(4)) if style == 2 else values
    return np.append(values, rng.choice(SPECIALS, rng.integers(5) // 3)).astype(dtype)


def lines(count: int) -> Iterator[str]:
    rng = np.random.default_rng(1)
    for _ in range(count):
        dtype = np.dtype(rng.choice(FLOATS if rng.random() < 0.8 else OTHERS))
        shapes = SMALL_SHAPES if rng.random() < 0.92 else LARGE_SHAPES
        shape, values = shapes[rng.integers(len(shapes))], sample(rng, dtype)
        array = np.resize(values, shape)
        fields = [dtype.name, ",".join(map(str, shape)), values.tobytes().hex(), str(array), repr(array)]
        yield "\t".join(fields).replace("\n", "|")


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        print("\n".join(lines(int(sys.argv[1]) if len(sys.argv) > 1 else 150)))
