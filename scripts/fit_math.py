"""Fits the coefficients of src/kernels/math and prints them as Rust, lowest degree first.

Needs mpmath. `python3 scripts/fit_math.py [NAME ...]` fits the named tables, or all of them.
"""

import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp

mp.mp.dps = 80
Curve = Callable[[mp.mpf], mp.mpf]
POINTS = 120
ROUNDS = 25
ERF_TURN = 0.90625


@dataclass
class Fit:
    """`target` on `[low, high]` as a polynomial, or as a ratio whose denominator starts with 1."""

    target: Curve
    weight: Curve  # the relative error of the kernel for each unit of error in the fit
    low: float
    high: float
    terms: int
    denominator_terms: int = 0
    bits: int = 32


def rounded(value: mp.mpf, bits: int) -> float:
    return struct.unpack("f", struct.pack("f", float(value)))[0] if bits == 32 else float(value)


def solve(fit: Fit) -> tuple[list[float], list[float], float]:
    """Lawson's reweighted least squares, which tends to the minimax fit."""
    nodes = [(1 - mp.cos(mp.pi * (i + 0.5) / POINTS)) / 2 for i in range(POINTS)]
    xs = [fit.low + (fit.high - fit.low) * node ** (2 if fit.denominator_terms else 1) for node in nodes]
    ys, weights = [fit.target(x) for x in xs], [fit.weight(x) for x in xs]
    emphasis, below = [mp.mpf(1)] * POINTS, [mp.mpf(1)]

    def errors(above: list[mp.mpf], below: list[mp.mpf]) -> list[mp.mpf]:
        ratios = [mp.polyval(above[::-1], x) / mp.polyval(below[::-1], x) for x in xs]
        return [abs(w * (ratio - y)) for ratio, y, w in zip(ratios, ys, weights)]

    def least_squares(fixed: dict[int, float]) -> list[mp.mpf]:
        rows, right = [], []
        for x, y, w, e in zip(xs, ys, weights, emphasis):
            scale = w * mp.sqrt(e) / mp.polyval(below[::-1], x)
            row = [x**k for k in range(fit.terms)] + [-y * x ** (k + 1) for k in range(fit.denominator_terms)]
            rows.append([scale * v for k, v in enumerate(row) if k not in fixed])
            right.append(scale * (y - sum(row[k] * v for k, v in fixed.items())))
        columns = list(zip(*rows))
        normal = mp.matrix([[mp.fdot(a, b) for b in columns] for a in columns])
        free = iter(mp.lu_solve(normal, [mp.fdot(a, right) for a in columns]))
        return [fixed[k] if k in fixed else next(free) for k in range(len(columns) + len(fixed))]

    for step in range(ROUNDS):
        found = least_squares({})
        below = [1, *found[fit.terms :]]
        if step >= 3:
            emphasis = [e * error for e, error in zip(emphasis, errors(found[: fit.terms], below))]
            total = sum(emphasis)
            emphasis = [e / total + 1e-9 for e in emphasis]

    # Rounding one coefficient at a time lets the others make up for it.
    fixed: dict[int, float] = {}
    for k in range(fit.terms + fit.denominator_terms):
        fixed[k] = rounded(least_squares(fixed)[k], fit.bits)
    found = list(fixed.values())
    above, below = found[: fit.terms], [1.0, *found[fit.terms :]]
    return above, below, float(max(errors(above, below)))


def exp_tail(terms: int, bits: int) -> Fit:
    """e^r = 1 + r + r² P(r)"""
    return Fit(lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.exp(r), -0.3467, 0.3467, terms, bits=bits)


def log_tail(terms: int, bits: int) -> Fit:
    """2 artanh(s) = 2s + s z P(z), with z = s²"""
    return Fit(lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z, lambda z: z / 2, 0, 0.02944, terms, bits=bits)


def odd_tail(curve: Curve, limit: float, terms: int, bits: int = 64) -> Fit:
    """curve(x) = x + x³ P(x²)"""

    def slope(z: mp.mpf) -> mp.mpf:
        return curve(mp.sqrt(z)) / mp.sqrt(z)

    return Fit(lambda z: (slope(z) - 1) / z, lambda z: z / slope(z), 0, limit**2, terms, bits=bits)


def saturating(curve: Curve, limit: float, terms: int) -> Fit:
    """curve(x) = y / √(1 + y²), with y = x + x P(x²)"""

    def slope(z: mp.mpf) -> mp.mpf:
        return curve(mp.sqrt(z)) / mp.sqrt(z * (1 - curve(mp.sqrt(z)) ** 2))

    return Fit(lambda z: slope(z) - 1, lambda z: (1 - curve(mp.sqrt(z)) ** 2) / slope(z), 0, limit**2, terms)


def tanh_tail(terms: int) -> Fit:
    """As `saturating`, with y = x + x³ P(x²)"""
    whole = saturating(mp.tanh, 8.0, terms)
    return Fit(lambda z: whole.target(z) / z, lambda z: whole.weight(z) * z, whole.low, whole.high, terms)


def normal_hazard(limit: float, terms: int, bits: int) -> Fit:
    """φ(a) / Φ(−a) = a + √(2/π) − a N(a) / D(a)"""

    def hazard(a: mp.mpf) -> mp.mpf:
        return mp.npdf(a) / mp.ncdf(-a)

    start = rounded(hazard(mp.mpf(0)), bits)
    exact = hazard(mp.mpf(0))
    return Fit(lambda a: (a + start - hazard(a) * start / exact) / a, lambda a: a / hazard(a), 0, limit, terms, terms, bits)


FITS: dict[str, Fit] = {
    "single::EXP_TAIL": exp_tail(5, 32),
    "single::SHORT_EXP_TAIL": exp_tail(4, 32),
    "single::LOG_TAIL": log_tail(3, 32),
    "single::SIN_TAIL": Fit(
        lambda z: (mp.sinc(mp.sqrt(z)) - 1) / z, lambda z: z / mp.sinc(mp.sqrt(z)), 0, 1.573**2, 4
    ),
    "single::TAN_TAIL": odd_tail(mp.tan, 0.787, 6, 32),
    "single::ARCSIN_TAIL": odd_tail(mp.asin, 0.5, 5, 32),
    "single::ARCTAN_TAIL": odd_tail(mp.atan, 0.5, 5, 32),
    "single::SMALL_SINH_TAIL": odd_tail(mp.sinh, 1, 3, 32),
    "single::SINH_TAIL": tanh_tail(5),
    "single::ERF_SLOPE": saturating(mp.erf, 3.8, 9),
    "single::HAZARD": normal_hazard(15, 4, 32),
    "single::LOG2_SLOPE": Fit(
        lambda z: 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) / mp.ln2, lambda z: mp.ln2 / 2, 0, 0.02944, 5, bits=64
    ),
    "single::EXP2_SLOPE": Fit(lambda r: (2**r - 1) / r, lambda r: abs(r) / 2**r, -0.5, 0.5, 6, bits=64),
    "double::EXP_TAIL": exp_tail(10, 64),
    "double::EXPM1_TAIL": Fit(
        lambda r: (mp.expm1(r) - r - r**2 / 2) / r**3, lambda r: abs(r**3 / mp.expm1(r)), -0.3467, 0.3467, 10, bits=64
    ),
    "double::LOG_TAIL": log_tail(7, 64),
    "double::LONG_LOG_TAIL": Fit(
        lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2 - 2 * z / 3) / z**2, lambda z: z**2 / 2, 0, 0.02944, 8, bits=64
    ),
    "double::SIN_TAIL": odd_tail(mp.sin, 0.7855, 7),
    "double::COS_TAIL": Fit(
        lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2, lambda z: z**2 / mp.cos(mp.sqrt(z)), 0, 0.7855**2, 6, bits=64
    ),
    "double::ARCSIN_TAIL": odd_tail(mp.asin, 0.5, 13),
    "double::ARCTAN_TAIL": odd_tail(mp.atan, 0.4143, 11),
    "double::SINH_TAIL": odd_tail(mp.sinh, 1, 7),
    "double::TANH_TAIL": odd_tail(mp.tanh, 0.625, 11),
    "double::ERF_SLOPE": Fit(
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)), 0, ERF_TURN**2, 12, bits=64
    ),
    "double::LOG_ERFC": Fit(
        lambda t: mp.log(mp.erfc(ERF_TURN + t)), lambda t: mp.erfc(ERF_TURN + t) + 1e-15, 0, 6 - ERF_TURN, 20, bits=64
    ),
    "double::HAZARD": normal_hazard(39, 10, 64),
}


def literal(value: float, bits: int) -> str:
    """The shortest decimal that reads back as `value`."""
    spellings = (f"{value:.{digits}e}" for digits in range(17))
    return repr(float(next(text for text in spellings if rounded(mp.mpf(text), bits) == value)))


def main() -> None:
    for name in sys.argv[1:] or FITS:
        fit = FITS[name]
        above, below, error = solve(fit)
        print(f"// {name}: relative error {error:.2e}")
        tables = {"_ABOVE": above, "_BELOW": below} if fit.denominator_terms else {"": above}
        for suffix, values in tables.items():
            listed = ", ".join(literal(value, fit.bits) for value in values)
            print(f"const {name.split('::')[1]}{suffix}: [f{fit.bits}; {len(values)}] = [{listed}];")


if __name__ == "__main__":
    main()
