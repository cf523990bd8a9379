"""Operands as both sides see them, and the casts that ndlane defines where NumPy does not."""

from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike, NDArray

Values = NDArray[Any]
Shape = tuple[int, ...]

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
NUMBERS = INTEGERS + FLOATS
DTYPES = ["bool", *NUMBERS]
MAX_SAFE_INTEGER = 2**53 - 1


@dataclass(frozen=True, eq=False)
class Array:
    """A view of `buffer`, with strides and offset in elements."""

    buffer: Values
    shape: Shape
    strides: Shape
    offset: int

    @property
    def dtype(self) -> str:
        return self.buffer.dtype.name

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    @property
    def repeats(self) -> bool:
        return self.size > 0 and any(stride == 0 and extent > 1 for extent, stride in zip(self.shape, self.strides))

    def over(self, buffer: Values) -> Values:
        """This view of a copy of the buffer."""
        strides = [stride * buffer.itemsize for stride in self.strides]
        return np.lib.stride_tricks.as_strided(buffer[self.offset :], self.shape, strides, writeable=not self.repeats)


@dataclass(frozen=True)
class Weak:
    """A JavaScript number, bigint or boolean, or a nested list of them, beside an array of some dtype."""

    value: Any
    beside: str
    is_bigint: bool = False


def is_float(dtype: DTypeLike) -> bool:
    return np.dtype(dtype).kind == "f" or np.dtype(dtype) == BFLOAT16


def cast(values: Any, dtype: DTypeLike) -> Values:
    """`astype`, but floats saturate on their way to integers, and round once on their way to bfloat16."""
    source, target = np.asarray(values), np.dtype(dtype)
    if source.dtype == target:
        return source
    if source.dtype == BFLOAT16:
        source = source.astype(np.float32)
    if target == BFLOAT16:
        wide = source.astype(np.float64)
        exponent = np.maximum(np.frexp(wide)[1], -125) - 8
        return np.asarray(np.ldexp(np.rint(np.ldexp(wide, -exponent)), exponent)).astype(target)
    if source.dtype.kind == "f" and target.kind in "iu":
        limits = np.iinfo(target.name)
        source = np.asarray(np.clip(np.nan_to_num(source.astype(np.longdouble)), limits.min, limits.max))
    return source.astype(target)
