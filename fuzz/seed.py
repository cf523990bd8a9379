"""Starts each target's corpus with small files from NumPy and the safetensors package."""

import zipfile
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

ARRAYS: dict[str, np.ndarray] = {
    "é": np.arange(6, dtype=">i4").reshape(2, 3).T,
    "b\n": np.array(True),
    "c": np.zeros((0, 2), "f2"),
    "d": np.zeros(900, "u1"),
}


def seed(target: str, name: str) -> Path:
    folder = Path(__file__).parent / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


for index, (name, array) in enumerate(ARRAYS.items()):
    with seed("npy", f"{index}.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version=(index % 3 + 1, 0))
    np.savez(seed("npz", f"stored-{index}"), **{name: array})
    np.savez_compressed(seed("npz", f"deflated-{index}"), **{name: array})
    save_file({name: array.copy(), "e": np.ones(3, "u1")}, seed("safetensors", str(index)), {"k": "v", "l": "\x01"})

zipfile.ZIP64_LIMIT = 0
np.savez_compressed(seed("npz", "zip64"), **ARRAYS)
