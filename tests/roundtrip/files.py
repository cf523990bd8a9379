"""Round trips between ndlane and real NumPy and safetensors: `python3 tests/roundtrip/files.py [FOLDER...]`.

Python writes files, `rewrite.js` reads each and writes it again, and Python checks both. With folders, the
files under them take the place of the generated ones. ndlane must be built.
"""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from unittest import mock

import ml_dtypes
import numpy as np
import safetensors
import safetensors.numpy

Arrays = dict[str, np.ndarray]

DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()
SHAPES = [(), (0,), (7,), (3, 0, 2), (1, 1), (5, 1), (4, 3), (2, 3, 4), (1, 2) * 4 + (1,) * 24]
NAMES = ["a", "größe", "重み/層.0", "😀", "__proto__", "constructor", "with space", "x.npy", 'q"\\\n\x01', ""]
rng = np.random.default_rng(6)


def random_bits(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Any bit pattern, so NaNs, infinities, subnormals and the ends of the integers turn up."""
    dtype = np.dtype(dtype)
    data = rng.integers(0, 2 if dtype == bool else 256, int(np.prod(shape)) * dtype.itemsize, dtype="u1")
    return data.view(dtype).reshape(shape)


def npy_arrays() -> Iterator[np.ndarray]:
    for dtype in DTYPES:
        for shape in SHAPES:
            for byte_order in "<>":
                for order in "CF":
                    yield random_bits(shape, np.dtype(dtype).newbyteorder(byte_order)).copy(order)
    # Headers of every length around the multiples of 64, at which the padding turns over.
    for rank in range(1, 31):
        for digits in range(3):
            yield np.zeros((2, 10**digits) + (1,) * rank, "u1", order="CF"[rank % 2])
    yield np.array([np.nan, np.inf, -np.inf, -0.0])
    for dtype in ["c8", "c16", "U3", "S3", "O", "M8[s]", "m8[s]", "V4", [("x", "f4"), ("é重", "i2")]]:
        yield np.zeros(2, dtype)


class Pipe(io.RawIOBase):
    """A file that cannot seek, for which zipfile writes data descriptors."""

    def __init__(self, file: io.BufferedWriter) -> None:
        self.file = file

    def write(self, data: Any) -> int:
        return self.file.write(data)


def generate(folder: Path) -> None:
    for index, array in enumerate(npy_arrays()):
        with (folder / f"{index}.npy").open("wb") as file:
            version = (index % 3 + 1, 0) if array.dtype.names is None else None
            np.lib.format.write_array(file, array, version=version)

    mixed = {dtype: random_bits((3, 4), dtype) for dtype in DTYPES}
    mixed |= {name: random_bits(shape, "f4") for name, shape in zip(NAMES, SHAPES + SHAPES)}
    large = {"noise": random_bits((1_300_000,), "u1"), "ramp": np.arange(400_000, dtype=">i4").reshape(800, -1).T}
    for save in np.savez, np.savez_compressed:
        stem = folder / save.__name__
        for name, arrays in {"mixed": mixed, "large": large, "none": {}, "text": {"a": np.array("a")}}.items():
            save(f"{stem}-{name}", **arrays)
        with open(f"{stem}-descriptors.npz", "wb") as file:
            save(Pipe(file), **mixed)
        with mock.patch("zipfile.ZIP64_LIMIT", 0):
            save(f"{stem}-zip64", **mixed)
    np.savez(folder / "many", **{str(index): np.int32(index) for index in range(0x10000 + 5)})

    mixed["bfloat16"] = random_bits((5, 3), ml_dtypes.bfloat16)
    for name, arrays, metadata in [("mixed", mixed, {"é\n": '"😀"'}), ("plain", mixed, None), ("none", {}, None)]:
        safetensors.numpy.save_file(arrays, folder / f"{name}.safetensors", metadata)


@lru_cache(1)
def read(path: Path) -> Arrays:
    if path.suffix == ".safetensors":
        return safetensors.numpy.load_file(path)
    if path.suffix == ".npy":
        return {"": np.load(path, allow_pickle=False)}
    with np.load(path, allow_pickle=False) as archive:
        return {name.removesuffix(".npy"): archive[name] for name in archive.zip.namelist()}


def is_supported(path: Path) -> bool:
    try:
        return all(array.dtype.name in [*DTYPES, "bfloat16"] for array in read(path).values())
    except ValueError as error:
        assert "allow_pickle" in str(error)
        return False


def npy_bytes(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array.astype(array.dtype.newbyteorder("<"), order="K"))
    return file.getvalue()


def check_values(array: np.ndarray, seen: dict[str, Any]) -> None:
    assert (seen["dtype"], tuple(seen["shape"])) == (array.dtype.name, array.shape)
    parse = int if array.dtype.kind in "biu" else float
    assert [repr(parse(value)) for value in seen["data"]] == [repr(parse(value)) for value in array.ravel()]


def check(path: Path, outputs: Path, report: dict[str, Any]) -> None:
    arrays = read(path)
    assert "error" not in report, report
    assert sorted(report["arrays"]) == sorted(arrays)
    for name, array in arrays.items():
        check_values(array, report["arrays"][name])
    rewritten = outputs / path.name
    if path.suffix == ".npy":
        assert rewritten.read_bytes() == npy_bytes(arrays[""])
    elif path.suffix == ".safetensors":
        with safetensors.safe_open(path, "numpy") as file:
            assert rewritten.read_bytes() == safetensors.numpy.save(arrays, file.metadata())
    else:
        members = {f"{name}.npy": npy_bytes(array) for name, array in arrays.items()}
        for copy in rewritten, outputs / f"deflated-{path.name}":
            with np.load(copy) as archive:
                assert {name: archive.zip.read(name) for name in archive.zip.namelist()} == members


def main(folders: list[str]) -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        inputs, outputs = Path(scratch, "inputs"), Path(scratch, "outputs")
        inputs.mkdir()
        outputs.mkdir()
        found = (path for folder in folders for path in Path(folder).rglob("*"))
        for index, path in enumerate(path for path in found if path.suffix in (".npy", ".npz", ".safetensors")):
            shutil.copyfile(path, inputs / f"{index}-{path.name}")
        if not folders:
            generate(inputs)
        subprocess.run(["node", Path(__file__).with_name("rewrite.js"), inputs, outputs], check=True)

        paths = sorted(inputs.iterdir())
        assert paths, "there are no files"
        refused = 0
        for path in paths:
            report = json.loads((outputs / f"{path.name}.json").read_text("utf-8"))
            try:
                if is_supported(path):
                    check(path, outputs, report)
                else:
                    assert report.get("code") == "format" and "the dtype is" in report["error"], report
                    refused += 1
            except AssertionError as error:
                raise AssertionError(f"ndlane differs on {path.name}") from error
    versions = f"NumPy {np.__version__} and safetensors {safetensors.__version__}"
    print(f"{len(paths) - refused} files read and written as {versions} do; {refused} refused for their dtype")


if __name__ == "__main__":
    main(sys.argv[1:])
