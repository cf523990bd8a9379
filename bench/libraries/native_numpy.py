"""Native NumPy as a contestant: answers the requests of contestant/protocol.ts, a JSON line each."""

import json
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

Array = np.ndarray
Json = dict[str, Any]

SAMPLE_SECONDS = 0.002
# The values of cases/case.ts. A difference would show as a wrong result.
MATCHES, CLUSTERS, KMEANS_STEPS = 10, 16, 5
EPSILON = 1e-5
CHANNEL_MEAN = np.float32([0.485, 0.456, 0.406]).reshape(3, 1, 1)
CHANNEL_STD = np.float32([0.229, 0.224, 0.225]).reshape(3, 1, 1)


def layer_norm(x: Array, scale: Array, bias: Array) -> Array:
    result = x - x.mean(1, keepdims=True)
    result /= np.sqrt(np.vecdot(result, result)[:, None] / x.shape[1] + EPSILON)
    result *= scale
    result += bias
    return result


def softmax(a: Array) -> Array:
    result = a - a.max(1, keepdims=True)
    np.exp(result, out=result)
    result /= result.sum(1, keepdims=True)
    return result


def cdist(a: Array, b: Array) -> Array:
    result = (-2 * a) @ b.T
    result += np.vecdot(a, a)[:, None]
    result += np.vecdot(b, b)
    return np.sqrt(np.maximum(result, 0, out=result), out=result)


def chain(a: Array, b: Array, c: Array) -> Array:
    result = a * b
    result += c
    result *= 2
    return np.maximum(result, 0, out=result)


def get(a: Array) -> float:
    rows, columns = a.shape
    return sum(a.item(i, j) for i in range(rows) for j in range(columns))


def frame(pixels: Array) -> Array:
    planes = pixels[..., :3].transpose(2, 0, 1).astype(np.float32, order="C")
    planes *= 1 / (255 * CHANNEL_STD)
    planes -= CHANNEL_MEAN / CHANNEL_STD
    return planes


def search(embeddings: Array, query: Array) -> Array:
    scores = embeddings @ query / np.sqrt(np.vecdot(embeddings, embeddings))
    best = np.argpartition(scores, -MATCHES)[-MATCHES:]
    return best[np.argsort(-scores[best])]


def kmeans(points: Array) -> Array:
    centres = points[:CLUSTERS]
    for _ in range(KMEANS_STEPS):
        distances = points @ (-2 * centres.T)
        distances += np.vecdot(centres, centres)
        members = np.eye(CLUSTERS, dtype=np.float32)[distances.argmin(1)]
        centres = members.T @ points / members.sum(0)[:, None]
    return centres


def bind(spec: Json, inputs: list[Array]) -> Callable[[], Any] | None:
    a, b = inputs[0], inputs[-1]
    axis, axes = spec.get("axis"), spec.get("axes")
    calls: dict[str, Callable[[], Any]] = {
        "add": lambda: a + b,
        "addInPlace": lambda: np.add(a, b, out=a),
        "addTransposed": lambda: a + b.T,
        "bias": lambda: a + b,
        "transpose": lambda: a.transpose(axes).copy(),
        "cast": lambda: a.astype(np.float32),
        "sqrt": lambda: np.sqrt(a),
        "exp": lambda: np.exp(a),
        "tanh": lambda: np.tanh(a),
        "sum": lambda: a.sum(axis),
        "max": lambda: a.max(axis),
        "argmax": lambda: a.argmax(axis),
        "std": lambda: a.std(axis),
        "softmax": lambda: softmax(a),
        "layerNorm": lambda: layer_norm(*inputs),
        "topk": lambda: np.sort(np.partition(a, -MATCHES)[-MATCHES:])[::-1],
        "matmul": lambda: a @ b,
        "cdist": lambda: cdist(a, b),
        "sort": lambda: np.sort(a),
        "chain": lambda: chain(*inputs),
        "slice": lambda: a[100:900, 200:800],
        "get": lambda: get(a),
        "frame": lambda: frame(a),
        "search": lambda: search(a, b),
        "kmeans": lambda: kmeans(a),
    }
    return calls.get(spec["operation"])


def find_mismatch(result: Array, expected: Array, tolerance: float) -> str | None:
    if result.size != expected.size:
        return f"{result.size} values, not {expected.size}"
    allowed = tolerance * (np.abs(expected) + np.abs(expected).mean())
    wrong = np.flatnonzero(~(np.abs(result - expected) <= allowed))
    return f"element {wrong[0]} is {result[wrong[0]]}, not {expected[wrong[0]]}" if wrong.size else None


class Contestant:
    call: Callable[[], Any]
    calls: int

    def start(self, _options: Json) -> Json:
        return {"threads": 1}

    def prepare(self, options: Json) -> Json:
        task = options["task"]
        spec = task["spec"]
        files = zip(task["inputFiles"], spec["shapes"])
        call = bind(spec, [np.fromfile(file, spec["dtype"]).reshape(shape) for file, shape in files])
        if call is None:
            return {"status": "missing", "note": f"no {spec['operation']}"}
        self.call = call
        self.calls = 1
        expected = np.fromfile(task["expectedFile"], np.float64)
        if mismatch := find_mismatch(np.ravel(self.call()), expected, task["tolerance"]):
            return {"status": "wrong", "note": mismatch}
        self.time({"sliceMs": options["warmMs"]})
        return {"status": "ready"}

    def time(self, options: Json) -> list[float]:
        call = self.call
        call()
        samples: list[float] = []
        end = perf_counter() + options["sliceMs"] / 1000
        while not samples or perf_counter() < end:
            start = perf_counter()
            for _ in range(self.calls):
                call()
            seconds = perf_counter() - start
            if seconds < SAMPLE_SECONDS / 2:
                self.calls *= 2
            else:
                samples.append(1e6 * seconds / self.calls)
        return samples

    def release(self, _options: Json) -> None:
        self.call = lambda: None


if __name__ == "__main__":
    contestant = Contestant()
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps({"value": getattr(contestant, request["method"])(request["options"])}), flush=True)
