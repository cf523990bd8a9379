"""Random arrays. A case's first argument is the seed, and its result ends with what the generator gives next."""

from typing import Any

import numpy as np
from call import Call, Function, recipe
from draw import Draw
from operands import INTEGERS, Values


def seeded(draw: Draw, arguments: list[Any], options: dict[str, Any], method: Function, **traits: Any) -> Call:
    def numpy(seed: Any, *arguments: Any, **options: Any) -> Any:
        generator = np.random.default_rng(seed)
        return [np.array(method(generator, *arguments, **options)), generator.random(3, np.float32)]

    seed = draw.choice(
        [draw.getrandbits(draw.choice([4, 32, 53, 64, 200])), (draw.getrandbits(9), draw.getrandbits(40), 0)]
    )
    return Call([seed, *arguments], options, numpy, **traits)


@recipe("random.random")
def fractions(draw: Draw, name: str) -> Call:
    return seeded(
        draw, [draw.shape()], draw.options(dtype=draw.choice(["float32", "float64"])), np.random.Generator.random
    )


@recipe("random.uniform")
def uniform(draw: Draw, name: str) -> Call:
    shape = draw.shape()
    low = draw.array(draw.narrowed(shape), "float64", "finite") if draw.chance(0.3) else draw.uniform(-9, 9)
    return seeded(draw, [low, draw.choices([1, 99.5, np.inf], [3, 16, 1])[0], shape], {}, np.random.Generator.uniform)


@recipe("random.normal")
def normal(draw: Draw, name: str) -> Call:
    # The tables of the ziggurat differ in their last digits.
    return seeded(draw, [0, draw.choice([1, 1, 2.5, 0, -1]), draw.shape()], {}, np.random.Generator.normal, ulps=2**10)


@recipe("random.integers")
def integers(draw: Draw, name: str) -> Call:
    def method(generator: np.random.Generator, *arguments: Any, dtype: Any = "int32", **options: Any) -> Any:
        return generator.integers(*arguments, dtype=dtype, **options)

    options = draw.options(dtype=draw.choice(INTEGERS), endpoint=draw.chance(0.5))
    limits = np.iinfo(options.get("dtype", "int32"))
    low = draw.choice([0, 1, limits.min, draw.randint(limits.min, limits.max)])
    high = draw.choice([low + 1, low + 7, limits.max, limits.max + 1, draw.randint(low, limits.max)])
    return seeded(draw, [low, high, tuple(max(extent, 1) for extent in draw.shape())], options, method)


@recipe("random.permutation")
def permutation(draw: Draw, name: str) -> Call:
    if draw.chance(0.3):
        return seeded(draw, [draw.array(draw.shape(1))], {}, lambda generator, x: x[generator.permutation(len(x))])
    return seeded(draw, [draw.randint(0, draw.budget)], {}, np.random.Generator.permutation, gives_indices=True)


@recipe("random.choice")
def choice(draw: Draw, name: str) -> Call:
    count = draw.randint(1, draw.budget + 2)
    weights: Values = draw.bulk.random(count) * (draw.bulk.random(count) < 0.9) + (np.arange(count) == 0)
    p = draw.laid_out(weights / weights.sum() * (1.01 if draw.chance(0.05) else 1))
    options = {"size": draw.choice([(draw.randint(0, count + 1),), (count // 60 + 1,), (2, count // 3)])}
    options |= draw.options(replace=draw.chance(0.2), p=p)
    if draw.chance(0.3):
        return seeded(draw, [draw.array((count,))], options, np.random.Generator.choice)
    return seeded(draw, [count], options, np.random.Generator.choice, gives_indices=True)
