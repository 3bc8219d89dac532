"""The one way to run a model: an ONNX file and its entry in a folder's `manifest.json`."""

import hashlib
import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ocr_orient.errors import ModelError

# ONNX Runtime reports to its makers from the moment it is imported, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

SHIPPED = Path(__file__).parent / "weights"
MANIFEST = "manifest.json"
FORMAT = 1

Folder: TypeAlias = str | os.PathLike[str] | None


def read_entries(folder: Path) -> dict[str, dict[str, Any]]:
    """Each model's hash and settings, by name."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise ModelError(f"{folder}: made by another version of ocr-orient; upgrade it")
        return {
            name: {"sha256": entry["sha256"], "settings": dict(entry["settings"])}
            for name, entry in manifest["models"].items()
        }
    except OSError as error:
        raise ModelError(f"{folder}: not a model folder ({MANIFEST}: {error.strerror})") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{folder / MANIFEST}: damaged") from error


class Model:
    """One network, checked at once and started on first use. Thread-safe and picklable.

    Args:
        name: The model's name in the manifest; its file is `<name>.onnx`.
        folder: A model folder. The shipped weights stand in for the models that it lacks.
        threads: CPU threads for one call.

    Attributes:
        settings: What the weights were trained and calibrated with.
    """

    def __init__(self, name: str, folder: Folder = None, threads: int = 1) -> None:
        self.folder = SHIPPED if folder is None else Path(folder)
        entries = read_entries(self.folder)
        if name not in entries:
            self.folder, entries = SHIPPED, read_entries(SHIPPED)
        path = self.folder / f"{name}.onnx"
        try:
            self._graph = path.read_bytes()
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from error
        if hashlib.sha256(self._graph).hexdigest() != entries[name]["sha256"]:
            raise ModelError(f"{path}: damaged, or not the file that {MANIFEST} describes")
        self.settings: dict[str, Any] = entries[name]["settings"]
        self._threads = threads

    def __call__(self, **inputs: np.ndarray) -> list[np.ndarray]:
        """Run the network on named inputs, and return all of its outputs."""
        return self._session.run(None, inputs)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_session"}

    @cached_property
    def _session(self) -> Any:
        import onnxruntime  # Late: after the switch above, and not at all for work that needs none.

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # With inputs of many sizes it costs a sixth more.
        return onnxruntime.InferenceSession(self._graph, options, ["CPUExecutionProvider"])
