"""Write the dewarping networks into a model folder."""

from pathlib import Path

import torch

from ocr_orient.training.dewarp.network import (
    CELL_PX,
    NODES,
    PHOTO_PX,
    RIM,
    Networks,
    flattened,
    lattice,
)
from ocr_orient.training.export import export, save_weights


def export_networks(networks: Networks, folder: Path) -> None:
    """Write both ONNX files, and the weights that training can go on from."""
    photo = torch.zeros(1, 1, PHOTO_PX, PHOTO_PX)
    settings = {"photo_px": PHOTO_PX}
    inputs = {"photo": photo, "aspect": torch.ones(1)}
    export(networks.finder, "dewarp-finder", folder, inputs, {}, settings)
    nodes, settings = lattice(NODES, photo.device), {"rim": RIM, "cell_px": CELL_PX}
    inputs = {"view": flattened(photo, nodes), "nodes": nodes}
    export(networks.corrector, "dewarp-corrector", folder, inputs, {}, settings)
    save_weights(networks, "dewarp", folder)
