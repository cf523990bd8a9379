"""Writes seeded calls to ndlane with NumPy's answers, one JSON object a line, for tests/js/numpy.test.js.

    python3 tests/numpy/generate.py --committed > tests/fixtures/numpy.jsonl
    python3 tests/numpy/generate.py --seed 7 --count 20000 > target/cases.jsonl
    NDLANE_NUMPY_CASES=target/cases.jsonl npm run test:node -- numpy

Needs NumPy 2, SciPy and ml_dtypes.
"""

import argparse
import base64
import itertools
import json
import math
import warnings
from typing import Any

import numpy as np
import recipes  # noqa: F401 (fills RECIPES)
from call import RECIPES, Call
from draw import Draw
from operands import MAX_SAFE_INTEGER, Array, Values, Weak
from oracle import REFUSALS, Answer, answer, each

COMMITTED_PER_OPERATION = 5
COMMITTED_BUDGET = 7
# The elements in an operand, and how often: most cases are small, some fill vectors and tiles, a few need threads.
BUDGETS = {6: 25, 24: 35, 150: 28, 3000: 11, 150_000: 1}


def packed(values: Values) -> str:
    return base64.b64encode(values.tobytes()).decode()


class Encoder:
    """Turns arguments into JSON. What JSON lacks becomes an object with one key that starts with `$`."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.buffers: list[Values] = []

    def buffer_number(self, buffer: Values) -> int:
        if not any(known is buffer for known in self.buffers):
            self.buffers.append(buffer)
        return next(number for number, known in enumerate(self.buffers) if known is buffer)

    def buffer(self, values: Values) -> list[str]:
        # Any byte but 0 is true.
        raw = (
            values * self.draw.bulk.choice(np.array([1, 1, 2, 128, 255], np.uint8), values.size)
            if values.dtype == bool
            else values
        )
        return [values.dtype.name, packed(raw)]

    def argument(self, value: Any) -> Any:
        if isinstance(value, Array):
            return {"$array": [self.buffer_number(value.buffer), value.shape, value.strides, value.offset]}
        if isinstance(value, Weak):
            return {"$bigint": str(value.value)} if value.is_bigint else self.argument(value.value)
        if isinstance(value, (list, tuple, dict)):
            return each(self.argument, value)
        if isinstance(value, bytes):
            return {"$bytes": base64.b64encode(value).decode()}
        if isinstance(value, int) and abs(value) > MAX_SAFE_INTEGER:
            return {"$bigint": str(value)}
        if isinstance(value, float) and not math.isfinite(value):
            return {"$number": json.dumps(value)}
        return value


def encode_answer(result: Answer, call: Call, has_out: bool) -> dict[str, Any]:
    values = result.values
    encoded: dict[str, Any] = {"$dtype": values.dtype.name, "shape": values.shape, "data": packed(values)}
    if call.gives_scalar and values.ndim == 0 and not has_out:
        takes_bigints = any(isinstance(given, Array) and given.dtype.endswith("int64") for given in call.arguments)
        is_bigint = takes_bigints and values.dtype.name.endswith("int64")
        encoded["scalar"] = "boolean" if values.dtype == bool else "bigint" if is_bigint else "number"
    elif result.is_view and not call.writes and not has_out:
        encoded["view"] = "writable" if result.writable else "read-only"
    if result.precision is not None:
        encoded["ulps"] = [call.ulps, result.precision]
    if result.slack is not None:
        finite = np.nan_to_num(abs(result.slack).astype(np.float64), nan=0, posinf=0)
        encoded["slack"] = [float(f"{min(slack, 1e308):.1e}") for slack in finite.flat]
    if call.any_zero:
        encoded["anyZero"] = True
    return encoded


def draw_out(draw: Draw, call: Call, natural: Values) -> Array:
    """Mostly an array that fits the result; also one that overlaps an operand, or that cannot take the result."""
    fitting = [given for given in call.arguments if isinstance(given, Array) and given.shape == natural.shape]
    if fitting and draw.chance(0.4):
        return draw.alias(draw.choice(fitting))
    shape = draw.choices([natural.shape, (2, *natural.shape), natural.shape[1:]], [18, 1, 1])[0]
    return draw.target(shape, natural.dtype.name if draw.chance(0.6) else draw.dtype())


def draw_budget(seed: str) -> int:
    return Draw(f"{seed}/size", 0).choices([*BUDGETS], [*BUDGETS.values()])[0]


def make_case(name: str, seed: str, budget: int) -> dict[str, Any]:
    draw = Draw(seed, budget)
    call = RECIPES[name](draw, name)
    encoder, out = Encoder(draw), None
    try:
        result = answer(name, call, None)
        if call.takes_out and draw.chance(0.3):
            out = draw_out(draw, call, result.values)
            result = answer(name, call, out)
        if call.gives_data:
            expected = {"$data": encoder.argument(result)}
        else:
            expected = each(lambda leaf: encode_answer(leaf, call, out is not None), result)
    except REFUSALS as refusal:
        expected = {"$refusal": type(refusal).__name__}

    options = call.options if out is None else {**call.options, "out": out}
    trailing = [options["axis"]] if call.axis_alone and [*options] == ["axis"] and draw.chance(0.5) else [options]
    case = {"seed": seed, "name": name, "args": encoder.argument(call.arguments + (trailing if options else []))}
    case |= {"buffers": [encoder.buffer(buffer) for buffer in encoder.buffers], "expected": expected}
    return case | ({"writes": True} if call.writes else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=10_000, help="cases in all, shared evenly among the operations")
    parser.add_argument("--only", nargs="+", choices=RECIPES, metavar="NAME", help="these operations alone")
    parser.add_argument("--committed", action="store_true", help="the small set that runs without Python")
    given = parser.parse_args()
    names = sorted(given.only or RECIPES)
    count = COMMITTED_PER_OPERATION * len(names) if given.committed else given.count

    np.seterr(all="ignore")
    warnings.simplefilter("ignore")
    for number, name in zip(range(count), itertools.cycle(names)):
        # A case depends on nothing but its seed, so a new operation leaves the others' cases as they were.
        seed = f"{given.seed}/{name}/{number // len(names)}"
        budget = COMMITTED_BUDGET if given.committed else draw_budget(seed)
        print(json.dumps(make_case(name, seed, budget), separators=(",", ":"), allow_nan=False))


if __name__ == "__main__":
    main()
