"""Many gray images of any size in one tensor, so that a whole batch of views is cut at once."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ocr_orient.training.loop import DEVICE


class Atlas:
    """Images on `DEVICE`, each with a pyramid of halvings.

    Args:
        images: H x W uint8 arrays.
        levels: How many sizes to keep of each image, its own included.

    Attributes:
        sizes: N x 2 widths and heights.
    """

    def __init__(self, images: Sequence[np.ndarray], levels: int = 1) -> None:
        self.levels = levels
        shapes = np.array([image.shape[::-1] for image in images])
        shapes = np.maximum(shapes[:, None] >> np.arange(levels)[:, None], 1)
        areas = shapes.prod(axis=2)
        starts = areas.cumsum().reshape(areas.shape) - areas
        pixels = np.empty(areas.sum(), np.uint8)
        for image, image_shapes, image_starts in zip(images, shapes, starts, strict=True):
            for shape, start in zip(image_shapes.tolist(), image_starts, strict=True):
                image = cv2.resize(image, shape, interpolation=cv2.INTER_AREA)
                pixels[start : start + image.size] = image.ravel()
        self._pixels = torch.from_numpy(pixels).to(DEVICE)
        self._shapes = torch.from_numpy(shapes).float().to(DEVICE)
        self._starts = torch.from_numpy(starts).to(DEVICE)
        self.sizes = self._shapes[:, 0]

    def __len__(self) -> int:
        return len(self.sizes)

    def sample(self, index: Tensor, points: Tensor, level: Tensor | None = None) -> Tensor:
        """Bilinear values as B x 1 x H x W floats in 0..1. Past its edge, an image's edge repeats.

        Args:
            index: B image numbers.
            points: B x H x W x 2 (x, y) in the full-size image, from its top left corner.
            level: B numbers of halvings to read from, against aliasing.
        """
        level = torch.zeros_like(index) if level is None else level.clamp(0, self.levels - 1)
        if DEVICE.type == "cpu":
            return self._remap(index, points, level)
        shape = self._shapes[index, level][:, None, None]
        xy = (points * (shape / self.sizes[index][:, None, None]) - 0.5).clamp_(min=0)
        xy = torch.minimum(xy, (shape - 1.001).clamp(min=0))
        corner = xy.floor()
        across, down = (xy - corner).unbind(-1)
        x, y = corner.int().unbind(-1)
        width, height = shape.int().unbind(-1)
        first = (y * width + x) + self._starts[index, level][:, None, None]
        right, below = (width > 1).int(), width * (height > 1)

        def row(at: Tensor) -> Tensor:
            return (
                self._pixels.take(at).float().lerp_(self._pixels.take(at + right).float(), across)
            )

        return row(first).lerp_(row(first + below), down).div_(255).unsqueeze(1)

    def inside(self, index: Tensor, points: Tensor) -> Tensor:
        """B x 1 x H x W: which of `sample`'s points lie on their image."""
        (x, y), (width, height) = points.unbind(-1), self.sizes[index][:, None, None].unbind(-1)
        return (torch.minimum(x.minimum(width - x), y.minimum(height - y)) >= 0).unsqueeze(1)

    def _remap(self, index: Tensor, points: Tensor, level: Tensor) -> Tensor:
        # On a CPU, OpenCV is ten times as fast as gathering.
        shapes, pixels = self._shapes[index, level], self._pixels.numpy()
        maps = (points * (shapes / self.sizes[index])[:, None, None]).sub_(0.5).numpy()
        starts, views = self._starts[index, level].tolist(), []
        for (width, height), start, xy in zip(shapes.int().tolist(), starts, maps, strict=True):
            image = pixels[start : start + width * height].reshape(height, width)
            x, y = xy[..., 0], xy[..., 1]
            views.append(cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
        return torch.from_numpy(np.stack(views)).unsqueeze(1) / 255


def stretch(grids: Tensor, shape: Sequence[int]) -> Tensor:
    """Enlarge small B x C x h x w grids bilinearly, corner to corner.

    As two matrix products, it is many times as fast as `F.interpolate` on a large batch.
    """
    rows, columns = (
        F.interpolate(torch.eye(old, device=grids.device)[None], new, None, "linear", True)[0]
        for old, new in zip(grids.shape[2:], shape, strict=True)
    )
    return rows.T @ grids @ columns
