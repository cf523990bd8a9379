"""Runs a call in NumPy, under the rules that docs/numpy.md gives for every operation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from call import Call, Function, namesake, require, snake_case
from operands import BFLOAT16, Array, Values, Weak, cast, is_float

FLOAT64 = np.dtype(np.float64)
REFUSALS = (ValueError, TypeError, IndexError, OverflowError, ZeroDivisionError)


@dataclass(frozen=True)
class Answer:
    """One array of a result."""

    values: Values
    is_view: bool
    writable: bool
    # The dtype whose ULPs count, and the error that is allowed on top of them.
    precision: str | None = None
    slack: Values | None = None


def each(convert: Function, first: Any, *others: Any) -> Any:
    """Converts the leaves of results of one structure."""
    if isinstance(first, dict):
        return {key: each(convert, first[key], *(other[key] for other in others)) for key in first}
    if isinstance(first, (list, tuple)):
        return [each(convert, *items) for items in zip(first, *others, strict=True)]
    return convert(first, *others)


class Run:
    """One evaluation, on copies of the buffers. NumPy has no bfloat16, so `stand_in` takes its place."""

    def __init__(self, call: Call, stand_in: str, numbers_are_floats: bool) -> None:
        self.call, self.stand_in, self.numbers_are_floats = call, stand_in, numbers_are_floats
        self.buffers: dict[int, Values] = {}
        self.met_bfloat16 = False

    def dtype(self, name: str) -> str:
        self.met_bfloat16 |= name == "bfloat16"
        return self.stand_in if name == "bfloat16" else name

    def weak(self, operand: Weak) -> Any:
        value = np.array(operand.value) if isinstance(operand.value, list) else operand.value
        example = value.flat[0].item() if isinstance(value, np.ndarray) else value
        if self.numbers_are_floats and type(example) is int and not operand.is_bigint:
            example = float(example)
        if not isinstance(value, np.ndarray):
            return example
        # A list takes the dtype that one of its values would.
        return value.astype(np.result_type(self.dtype(self.call.options.get("dtype", operand.beside)), example))

    def convert(self, argument: Any, operand: Callable[[Any], Any]) -> Any:
        if isinstance(argument, Array):
            copy = argument.buffer.astype(self.dtype(argument.dtype))
            return operand(argument.over(self.buffers.setdefault(id(argument.buffer), copy)))
        if isinstance(argument, Weak):
            return operand(self.weak(argument))
        if isinstance(argument, list):
            return [self.convert(item, operand) for item in argument]
        if isinstance(argument, str) and argument == "bfloat16":
            # Through float32, a value would be rounded twice.
            return self.dtype(argument).replace("32", "64")
        return argument

    def evaluate(self, function: Function, widen_from: np.dtype[Any] | None = None) -> Any:
        """With `widen_from`, operands are cast to that dtype and then computed with at extended precision."""

        def operand(value: Any) -> Any:
            return value if widen_from is None else cast(cast(value, widen_from), np.longdouble)

        given = {key: value for key, value in self.call.options.items() if key != "dtype" or widen_from is None}
        options = {snake_case(key): self.convert(value, operand) for key, value in given.items()}
        result = function(*self.convert(self.call.arguments, operand), **options)
        return self.convert(self.call.arguments[0], operand) if self.call.writes else result

    def is_view(self, result: Any) -> bool:
        return any(np.may_share_memory(result, buffer) for buffer in self.buffers.values())


def answer(name: str, call: Call, out: Array | None) -> Any:
    """NumPy's result with an `Answer` for each array. Raises one of `REFUSALS` where ndlane should throw."""
    function = call.numpy or namesake(name)
    numbers_are_floats = out is not None and is_float(out.dtype)
    run = Run(call, "float32", numbers_are_floats)
    values = run.evaluate(function)
    if call.gives_data:
        return values
    # bfloat16 promotes as float16 does.
    typed = Run(call, "float16", numbers_are_floats).evaluate(function) if run.met_bfloat16 else values

    def leaf(value: Any, typed: Any) -> Answer:
        dtype = np.asarray(typed).dtype
        dtype = BFLOAT16 if run.met_bfloat16 and dtype == np.float16 else dtype
        dtype = np.dtype(np.int32) if call.gives_indices and dtype == np.int64 else dtype
        is_view = run.is_view(value)
        return Answer(cast(value, dtype), is_view, not is_view or value.flags.writeable)

    result = each(leaf, values, typed)
    if call.ulps is not None:
        result = refined(result, call, function, numbers_are_floats)
    return result if out is None else stored(result, out, call.stretches)


def refined(result: Any, call: Call, function: Function, numbers_are_floats: bool) -> Any:
    """Replaces floats, which have NumPy's own rounding errors, with those that extended precision gives."""

    def widely(function: Function, dtype: np.dtype[Any]) -> Any:
        return Run(call, "float32", numbers_are_floats).evaluate(function, widen_from=dtype)

    if not isinstance(result, Answer):
        # The parts of a result are taken as they come, in float64.
        allowed = None if call.cancels is None else np.array(widely(call.cancels, FLOAT64) * np.finfo(FLOAT64).eps)
        return each(lambda leaf: replace(leaf, precision=leaf.values.dtype.name, slack=allowed), result)
    dtype = result.values.dtype
    if not is_float(dtype):
        return result

    epsilon = np.finfo(np.float64 if dtype == np.float64 else np.float32).eps
    slack = (
        None if call.cancels is None else np.broadcast_to(widely(call.cancels, dtype) * epsilon, result.values.shape)
    )
    return replace(result, values=cast(widely(function, dtype), dtype), precision=dtype.name, slack=slack)


def stored(result: Answer, out: Array, stretches: bool) -> Answer:
    if stretches:
        slack = None if result.slack is None else np.broadcast_to(result.slack, out.shape)
        result = replace(result, values=np.broadcast_to(result.values, out.shape), slack=slack)
    source, target = (name.replace("bfloat", "float") for name in (result.values.dtype.name, out.dtype))
    require(not out.repeats and out.shape == result.values.shape and np.can_cast(source, target, "same_kind"))
    return replace(result, values=cast(result.values, out.dtype))
