"""Write a trained network into a model folder, and read its trainable weights back."""

import copy
import hashlib
import io
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ocr_orient import runtime
from ocr_orient.training.equivariant import GroupBlock


def export(
    network: nn.Module,
    name: str,
    folder: Path,
    inputs: dict[str, Tensor],
    dynamic_axes: dict[str, list[int]],
    settings: dict[str, Any],
) -> None:
    """Write `<name>.onnx` and its manifest entry, for `runtime.Model` to run.

    The file holds each equivariant kernel once, in half precision. ONNX Runtime folds the four
    turns into a plain float32 convolution when it loads the file.

    Args:
        network: It is copied, not changed.
        inputs: An example of each input of `forward`, by name and in order.
        dynamic_axes: The axes of each input whose size may vary.
        settings: Input sizes and calibration, as JSON.
    """
    plain = copy.deepcopy(network).cpu().eval()
    for module in plain.modules():
        if isinstance(module, GroupBlock):
            module.fold()
    buffer: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            plain,
            tuple(inputs.values()),
            buffer,
            input_names=list(inputs),
            dynamic_axes=dynamic_axes,
            opset_version=18,
            do_constant_folding=False,
            dynamo=False,
        )
    graph = _halved(onnx.load_from_string(buffer.getvalue())).SerializeToString()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.onnx").write_bytes(graph)
    _write_entry(folder, name, {"sha256": hashlib.sha256(graph).hexdigest(), "settings": settings})


def update_settings(name: str, folder: Path, **settings: Any) -> None:
    """Add calibration to the manifest entry of an exported model."""
    entry = runtime.read_entries(folder)[name]
    _write_entry(folder, name, entry | {"settings": entry["settings"] | settings})


def save_weights(network: nn.Module, name: str, folder: Path) -> None:
    """Write `<name>.safetensors`, from which training can go on. Kernels take half precision."""
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {
        key: (value.half() if value.ndim > 1 and value.is_floating_point() else value).contiguous()
        for key, value in network.state_dict().items()
    }
    (folder / f"{name}.safetensors").write_bytes(save(tensors))


def load_weights(network: nn.Module, name: str, folder: Path = runtime.SHIPPED) -> None:
    """Fill a network from `<name>.safetensors`."""
    network.load_state_dict(load_file(folder / f"{name}.safetensors"))


def _write_entry(folder: Path, name: str, entry: dict[str, Any]) -> None:
    path = folder / runtime.MANIFEST
    models = (runtime.read_entries(folder) if path.exists() else {}) | {name: entry}
    manifest = {"format": runtime.FORMAT, "models": dict(sorted(models.items()))}
    path.write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def _halved(model: onnx.ModelProto) -> onnx.ModelProto:
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) > 1:
            name = tensor.name
            half = numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    for node in model.graph.node:
        node.name = ""
    return model
