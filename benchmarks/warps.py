"""A page bent as in training, but at reading resolution and with all of it in the frame.

The light is even, so that whatever a reader loses is lost to the geometry.
"""

import cv2
import numpy as np
import torch

from ocr_orient.training.chance import Chance
from ocr_orient.training.dewarp.network import resized
from ocr_orient.training.dewarp.photos import draw_scene
from ocr_orient.training.dewarp.sheets import Kind


def photograph(page: np.ndarray, table: np.ndarray, seed: int) -> np.ndarray:
    """The gray page lying on the gray picture `table`. One in three is a book's page."""
    torch.manual_seed(seed)
    chance = Chance(1)
    one = chance.coin(1)
    kind = Kind(one, one * (seed % 3 == 0), chance.sign())
    while True:
        scene = draw_scene(chance, kind, one * page.shape[1] / page.shape[0], size=320)
        if scene.sound and not scene.edgeless and scene.nodes.abs().max() < 1:
            break
    x, y = scene.nodes[0].cpu().numpy()
    # The frame is as large as it must be for the page to keep its number of pixels.
    height = (page.size / scene.frame_aspect.item() / (np.ptp(x) * np.ptp(y) / 4)) ** 0.5
    size = (round(height * scene.frame_aspect.item()), round(height))
    field = resized(torch.cat([scene.place, scene.inside], 1), max(size))[0].permute(1, 2, 0)
    field = cv2.resize(field.cpu().numpy(), size)
    places = (field[..., :2] + 1) / 2 * np.float32(page.shape[::-1]) - 0.5
    paper = cv2.remap(page, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.where(field[..., 2] > 0, paper, cv2.resize(table, size) // 2)
