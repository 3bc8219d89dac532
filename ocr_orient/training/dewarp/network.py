"""Two small networks: one finds the sheet, and one corrects that map on the flattened view.

A map is B x 2 x 31 x 31: for each node of the flat page, its (x, y) in the photo, from -1 to 1.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

PHOTO_PX = 640
NODES = 31
RIM = 2  # Nodes that the corrector sees beyond the page, so that it can move the page's edges.
CELL_PX = 16
DILATIONS = ((1,), (2,), (4,), (6, 2), (9, 3), (12, 5))


def lattice(size: int, device: torch.device) -> Tensor:
    """The identity map, 1 x 2 x size x size."""
    steps = torch.linspace(-1, 1, size, device=device)
    return torch.stack([steps.expand(size, size), steps[:, None].expand(size, size)])[None]


def resized(field: Tensor, size: int) -> Tensor:
    """A field with another number of nodes between the same corners."""
    return functional.interpolate(field, (size, size), mode="bilinear", align_corners=True)


def extended(nodes: Tensor, rim: int) -> Tensor:
    """A map continued by `rim` nodes on each side, by point reflection in its edges."""
    for _ in range(2):
        before = 2 * nodes[..., :1] - nodes[..., 1 : rim + 1].flip(-1)
        after = 2 * nodes[..., -1:] - nodes[..., -rim - 1 : -1].flip(-1)
        nodes = torch.cat([before, nodes, after], -1).transpose(-1, -2)
    return nodes


def tangents(nodes: Tensor) -> tuple[Tensor, Tensor]:
    """The step in the photo for one node to the right, and for one node down."""
    wide = extended(nodes, 1)
    across = wide[..., 1:-1, 2:] - wide[..., 1:-1, :-2]
    down = wide[..., 2:, 1:-1] - wide[..., :-2, 1:-1]
    return across / 2, down / 2


def flattened(photo: Tensor, nodes: Tensor) -> Tensor:
    """What the corrector sees. `Dewarper` makes the same with OpenCV, which is much faster."""
    dense = functional.interpolate(extended(nodes, RIM), scale_factor=CELL_PX, mode="bilinear")
    return functional.grid_sample(_standard(photo), dense.permute(0, 2, 3, 1), align_corners=False)


def _standard(photo: Tensor) -> Tensor:
    centred = photo - photo.mean((2, 3), keepdim=True)
    return centred / ((centred * centred).mean((2, 3), keepdim=True).sqrt() + 0.02)


def _block(before: int, after: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Bridge(nn.Module):
    """Six dilated branches and the mean of the whole view, added to the features."""

    def __init__(self, width: int, branch: int = 32) -> None:
        super().__init__()
        self.branches = nn.ModuleList()
        for first, *rest in DILATIONS:
            layers = nn.Sequential(nn.Conv2d(width, branch, 3, 1, first, first, bias=False))
            for step in rest:
                layers.extend([nn.ReLU(), nn.Conv2d(branch, branch, 3, 1, step, step, bias=False)])
            self.branches.append(layers)
        joined = branch * len(DILATIONS)
        self.join = nn.Sequential(
            nn.BatchNorm2d(joined),
            nn.ReLU(inplace=True),
            nn.Conv2d(joined, width, 1, bias=False),
            nn.BatchNorm2d(width),
        )
        self.whole = nn.Conv2d(width, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        joined = self.join(torch.cat([branch(features) for branch in self.branches], 1))
        return (features + joined + self.whole(features.mean((2, 3), keepdim=True))).relu()


class Trunk(nn.Module):
    """From a gray view, and planes that say where each cell is, to features at a sixteenth."""

    def __init__(self, middle: int, width: int, planes: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(_block(16, 32), _block(32, middle, 2))
        self.grain = nn.Conv2d(8, middle, 3, padding=1)
        self.coarse = nn.Sequential(_block(middle, middle), _block(middle, width, 2))
        self.place = nn.Conv2d(planes, width, 1)
        self.body = nn.Sequential(
            _block(width, width), Bridge(width), Bridge(width), _block(width, width)
        )

    def forward(self, view: Tensor, planes: Tensor) -> Tensor:
        with torch.autocast(view.device.type, enabled=False):
            patches, letters = _patches(view), functional.avg_pool2d(view, 2)
            lines = functional.avg_pool2d(letters, (1, 5), 1, (0, 2), count_include_pad=False)
            grain = torch.cat([_grain(letters), _grain(2 * lines)], 1)
        features = self.fine(patches.contiguous(memory_format=torch.channels_last))
        features = self.coarse(features + self.grain(grain))
        return self.body(features + self.place(planes)).float()


def _patches(view: Tensor) -> Tensor:
    """Blocks of 4 x 4 pixels as channels, with faint print made as strong as bold print."""
    patches = functional.pixel_unshuffle(view, 4)
    light = functional.avg_pool2d(patches.mean(1, keepdim=True), 3, 1, 1, count_include_pad=False)
    detail = patches - light
    contrast = functional.avg_pool2d(detail.abs().mean(1, keepdim=True), 3, 1, 1)
    return detail / (contrast + 0.08) + light / 2


def _grain(view: Tensor) -> Tensor:
    """Which way the edges run in each block of 4 x 4. Left to itself, a network learns it late."""
    corner = torch.arange(2, device=view.device) - 0.5
    kernels = torch.stack([corner.expand(2, 2), corner[:, None].expand(2, 2)])[:, None]
    x, y = functional.conv2d(view, kernels, padding=1).split(1, 1)
    xx, yy, xy = (functional.avg_pool2d(product, 5, 4) for product in (x * x, y * y, x * y))
    energy = xx + yy + 0.003
    return torch.cat([xx, yy, 16 * xy * xx / energy, 16 * xy * yy / energy], 1) / energy


class Finder(nn.Module):
    """Looks at the whole photo at half size."""

    def __init__(self, width: int = 112) -> None:
        super().__init__()
        self.trunk = Trunk(64, width, planes=3)
        self.local = nn.Conv2d(width, 5, 1)
        self.whole = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 10))
        nn.init.zeros_(self.local.weight)

    def forward(self, photo: Tensor, aspect: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Take B x 1 x 640 x 640 photos from 0 to 1, and their width over height before resizing.

        Returns:
            The map; the log of the flat page's aspect over that of the map as photographed; the
            logit that the page is not flat; and, only to guide training, each cell's place on
            the page and the logit that it is on the page.
        """
        cells = lattice(PHOTO_PX // 2 // CELL_PX, photo.device)
        shape = aspect.log()[:, None, None, None] + 0 * cells[:, :1]
        planes = torch.cat([cells + 0 * shape, shape], 1)
        features = self.trunk(_standard(functional.avg_pool2d(photo, 2)), planes)
        with torch.autocast(photo.device.type, enabled=False):  # bfloat16 cannot place a pixel.
            whole = self.whole(torch.cat([features.mean((2, 3)), features.amax((2, 3)) / 4], 1))
            local = self.local(features)
            corners = resized(whole[:, :8].reshape(-1, 2, 2, 2), NODES)
            nodes = 0.9 * lattice(NODES, photo.device) + corners / 5
            nodes = nodes + resized(local[:, :2], NODES) / 20
        return nodes, whole[:, 8] / 10, whole[:, 9] * 2, local[:, 2:]


class Corrector(nn.Module):
    """Looks at the photo as a map flattens it, and returns a better map.

    A slope can be seen on the spot, whereas a shift is the sum of the slopes that lead to it. So
    the network gives both, and a fixed least-squares solve does the summing.
    """

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.trunk = Trunk(48, width, planes=4)
        self.head = nn.Conv2d(width, 6, 1)
        nn.init.zeros_(self.head.weight)

    def forward(self, view: Tensor, nodes: Tensor) -> Tensor:
        """Take the result of `flattened`, and the maps that it was made by."""
        wide, size = extended(nodes, RIM), NODES + 2 * RIM
        place = lattice(size, view.device) + 0 * wide
        features = self.trunk(view, torch.cat([place, wide], 1))
        with torch.autocast(view.device.type, enabled=False):
            shift = _integrated(self.head(features))[..., RIM:-RIM, RIM:-RIM]
            across, down = tangents(nodes)
            return nodes + across * shift[:, :1] + down * shift[:, 1:]


def _integrated(fields: Tensor) -> Tensor:
    """The shifts, in nodes, that best fit the given shifts and their slopes across and down."""
    size, device = NODES + 2 * RIM, fields.device
    index = torch.arange(size, device=device).float()
    frequency = index * torch.pi / size
    # Cosines diagonalise the problem, and their differences are sines.
    norm = ((1 + index.clamp(max=1)) / size).sqrt()[:, None]
    cosines = norm * (frequency[:, None] * (index + 0.5)).cos()
    sines = -norm * frequency[:, None] * (frequency[:, None] * (index + 0.5)).sin()
    shifts, across, down = fields[:, :2] / 2, fields[:, 2:4] / 10, fields[:, 4:] / 10
    # Text shows how y changes across the page, and margins how x changes down it.
    trust_across = (0.2 + 0.8 * index[:2])[:, None, None]
    trust_down, trust_shift = 1.2 - trust_across, 0.03
    spectrum = (
        trust_shift * (cosines @ shifts @ cosines.T)
        + trust_across * (cosines @ across @ sines.T)
        + trust_down * (sines @ down @ cosines.T)
    ) / (trust_shift + trust_across * frequency**2 + trust_down * frequency[:, None] ** 2)
    return cosines.T @ spectrum @ cosines


class Networks(nn.Module):
    """Both networks, which train together."""

    def __init__(self) -> None:
        super().__init__()
        self.finder, self.corrector = Finder(), Corrector()
