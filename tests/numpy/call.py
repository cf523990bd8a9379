"""A call to ndlane, and how to ask NumPy for the same thing."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from draw import Draw

Function = Callable[..., Any]


@dataclass
class Call:
    arguments: list[Any]
    options: dict[str, Any] = field(default_factory=dict)
    # What gives the answer. By default, NumPy's function of the same name.
    numpy: Function | None = None
    # How far a float may be from the answer at extended precision. With None, it has to have NumPy's very bits.
    ulps: int | None = None
    # Of the same arguments: the size of what may cancel. That many epsilons are allowed on top of `ulps`.
    cancels: Function | None = None
    # Whether the sign of a zero is left open, as it is in NumPy.
    any_zero: bool = False
    takes_out: bool = False
    # Whether the result broadcasts to a larger `out`.
    stretches: bool = False
    # Whether a lone `axis` may stand in place of the options.
    axis_alone: bool = False
    # Whether the call writes to its first argument, and returns it.
    writes: bool = False
    # Whether a 0-d result is a JavaScript value, unless there is an `out`.
    gives_scalar: bool = False
    # Whether `int64` results are indices or counts, which ndlane gives as `int32`.
    gives_indices: bool = False
    # Whether the result is plain data, with no array in it.
    gives_data: bool = False


Recipe = Callable[[Draw, str], Call]
RECIPES: dict[str, Recipe] = {}


def recipe(names: str) -> Callable[[Recipe], Recipe]:
    """Registers the maker of cases for the operations in `names`."""

    def register(make: Recipe) -> Recipe:
        RECIPES.update(dict.fromkeys(names.split(), make))
        return make

    return register


def snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def namesake(name: str) -> Function:
    function: Function = getattr(np, snake_case(name))
    return function


def require(condition: Any) -> None:
    """Refuses what ndlane refuses on purpose, or what has no NumPy function to refuse it."""
    if not condition:
        raise ValueError("refused")
