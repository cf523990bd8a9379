"""Element-wise operations."""

from functools import partial
from typing import Any

import numpy as np
import scipy.special
from call import Call, Function, namesake, recipe
from draw import Draw
from operands import DTYPES, FLOATS, INTEGERS, Array, Values, Weak

MATH_ULPS = 4
ALIASES = {"sub": "subtract", "mul": "multiply", "div": "divide"}
IN_PLACE = {"addi": np.add, "subi": np.subtract, "muli": np.multiply, "divi": np.divide}

ufunc = partial(Call, takes_out=True, stretches=True)


def dtype_option(draw: Draw, among: list[str] = DTYPES) -> dict[str, Any]:
    return {"dtype": draw.choice(among)} if draw.half == "float16" and draw.chance(0.2) else {}


def pair(draw: Draw, among: list[str] = DTYPES) -> list[Any]:
    if draw.chance(0.03):
        return [draw.nested((2, 3), "float64", bools=False), draw.nested((3,), "float64", bools=False)]
    first = draw.array(dtype=draw.dtype(among))
    return [first, draw.partner(first, among=among)][:: draw.choice([1, 1, -1])]


@recipe("add subtract multiply divide sub mul div floorDivide remainder fmod copysign maximum minimum")
def arithmetic(draw: Draw, name: str) -> Call:
    function = namesake(ALIASES.get(name, name))
    return ufunc(pair(draw), dtype_option(draw), function, any_zero=name in ("maximum", "minimum"))


@recipe("addi subi muli divi")
def in_place(draw: Draw, name: str) -> Call:
    target = draw.target()
    return Call([target, draw.partner(target)], numpy=lambda a, b: IN_PLACE[name](a, b, out=a), writes=True)


@recipe("arctan2 hypot power")
def binary_math(draw: Draw, name: str) -> Call:
    return ufunc(pair(draw), dtype_option(draw), ulps=MATH_ULPS)


@recipe("logaddexp")
def logaddexp(draw: Draw, name: str) -> Call:
    def cancels(a: Values, b: Values) -> Any:
        return 2 * np.log1p(np.exp(-abs(a - b)))

    return ufunc(pair(draw), dtype_option(draw), ulps=MATH_ULPS, cancels=cancels)


@recipe("equal notEqual less lessEqual greater greaterEqual logicalAnd logicalOr logicalXor")
def comparison(draw: Draw, name: str) -> Call:
    first = draw.array(spread="ties")
    return ufunc(draw.choice([pair(draw), [first, draw.partner(first, "ties")]]))


@recipe("bitwiseAnd bitwiseOr bitwiseXor leftShift rightShift")
def bitwise(draw: Draw, name: str) -> Call:
    among = DTYPES if draw.chance(0.1) else ["bool", *INTEGERS]
    return ufunc(pair(draw, among), dtype_option(draw, among))


@recipe("isclose allclose")
def closeness(draw: Draw, name: str) -> Call:
    draw.half = "float16"
    first = draw.array(dtype=draw.dtype(["int16", "uint8", "float32", "float64"]), spread="tame")
    values = first.over(first.buffer)
    nearby = (values * (1 + draw.bulk.normal(size=first.shape) * draw.choice([0, 1e-7, 1e-5, 1e-2]))).astype(
        first.dtype
    )
    other = draw.laid_out(np.asarray(nearby)) if draw.chance(0.7) else draw.partner(first, "tame", ["int32", "float64"])
    options = draw.options(rtol=draw.choice([0, 0.013]), atol=draw.choice([0, 0.13]), equalNan=draw.chance(0.7))
    return Call([first, other], options, takes_out=name == "isclose", stretches=True, gives_scalar=name == "allclose")


@recipe("arrayEqual")
def array_equal(draw: Draw, name: str) -> Call:
    first = draw.array(spread="ties")
    other = draw.laid_out(first.over(first.buffer)) if draw.chance(0.5) else draw.partner(first, "ties")
    return Call([first, other], draw.options(equalNan=True), gives_scalar=True)


@recipe("negative abs sign square sqrt floor ceil trunc invert")
def exact_unary(draw: Draw, name: str) -> Call:
    return ufunc([draw.array()], dtype_option(draw))


@recipe("isnan isinf isfinite signbit logicalNot")
def predicate(draw: Draw, name: str) -> Call:
    return ufunc([draw.array()])


@recipe("reciprocal")
def reciprocal(draw: Draw, name: str) -> Call:
    def numpy(x: Values, **options: Any) -> Any:
        # An integer division by zero gives 0, here too.
        result = np.reciprocal(x, **options)
        return result if result.dtype.kind == "f" else np.where(x.astype(result.dtype) == 0, 0, result)

    return ufunc([draw.array()], dtype_option(draw), numpy)


@recipe(
    "cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh"
)
def unary_math(draw: Draw, name: str) -> Call:
    return ufunc([draw.array()], dtype_option(draw), ulps=MATH_ULPS)


def as_float(formula: Function) -> Function:
    """An operation that NumPy lacks, with the dtypes of `np.exp`."""
    return lambda x, **options: np.asarray(formula(x.astype(np.longdouble))).astype(np.exp(x, **options).dtype)


def in_double(function: Function) -> Function:
    return lambda x: function(x.astype(np.float64))


def normal_tail(x: Values) -> Any:
    """The normal distribution function, whose exponential is taken at extended precision."""
    tail = in_double(scipy.special.erfcx)(abs(x) / np.sqrt(np.longdouble(2))) * np.exp(-x * x / 2) / 2
    return np.where(x < 0, tail, 1 - tail)


def sigmoid(x: Values) -> Any:
    return 1 / (1 + np.exp(-x))


def gelu_tanh_argument(x: Values) -> Any:
    return np.sqrt(2 / np.arctan(np.longdouble(1))) * (x + np.longdouble("0.044715") * x**3)


@recipe("erf sigmoid")
def special(draw: Draw, name: str) -> Call:
    formula = sigmoid if name == "sigmoid" else in_double(scipy.special.erf)
    return ufunc([draw.array()], dtype_option(draw), as_float(formula), ulps=MATH_ULPS)


@recipe("gelu")
def gelu(draw: Draw, name: str) -> Call:
    def numpy(x: Values, approximate: str = "none", **options: Any) -> Any:
        gate = normal_tail if approximate == "none" else lambda x: sigmoid(gelu_tanh_argument(x))
        return as_float(lambda x: np.where(x == -np.inf, 0, x * gate(x)))(x, **options)

    options = dtype_option(draw) | draw.options(approximate="tanh")
    # SciPy's `erfcx` has errors of its own.
    return ufunc([draw.array()], options, numpy, ulps=MATH_ULPS + 4, any_zero=True)


@recipe("relu")
def relu(draw: Draw, name: str) -> Call:
    return ufunc([draw.array()], numpy=lambda x: np.maximum(x, x.dtype.type(0)), any_zero=True)


@recipe("round")
def rounding(draw: Draw, name: str) -> Call:
    draw.half = "float16"
    decimals = draw.choice([0, 0, 1, 2, 3, -1, -2])
    array = draw.array(
        dtype=draw.dtype(DTYPES if decimals == 0 else INTEGERS + FLOATS), spread="tame" if decimals else "wild"
    )
    return ufunc([array], draw.options(decimals=decimals), lambda x, **options: np.round(x, **options).copy())


@recipe("nanToNum")
def nan_to_num(draw: Draw, name: str) -> Call:
    draw.half = "float16"
    return ufunc([draw.array()], draw.options(nan=-1.5, posinf=1000, neginf=-7))


@recipe("where")
def where(draw: Draw, name: str) -> Call:
    def numpy(condition: Values, x: Any, y: Any, dtype: str | None = None) -> Any:
        # NumPy wraps a scalar that does not fit here, and refuses it everywhere else.
        common = np.result_type(x, y) if dtype is None else np.add(x, y, dtype=dtype).dtype
        return np.where(condition, *(np.asarray(choice, common) for choice in (x, y)))

    choices = pair(draw)
    shape = next((choice.shape for choice in choices if isinstance(choice, Array)), (3,))
    condition = draw.array(draw.narrowed(shape), "bool" if draw.chance(0.7) else None, "ties")
    return ufunc([condition, *choices], dtype_option(draw), numpy)


@recipe("clip")
def clip(draw: Draw, name: str) -> Call:
    def numpy(x: Values, low: Any, high: Any) -> Any:
        # NumPy drops an integer bound that is past the range of `x`, even where the result has a wider one.
        common = np.result_type(x, *(bound for bound in (low, high) if bound is not None))
        return x.copy() if low is None and high is None else np.clip(x.astype(common), low, high)

    array = draw.array()
    bounds = [None if draw.chance(0.15) else draw.partner(array) for _ in range(2)]
    # A list would take its dtype from both of the others.
    bounds = [None if isinstance(bound, Weak) and isinstance(bound.value, list) else bound for bound in bounds]
    return ufunc([array, *bounds], numpy=numpy, any_zero=True)
