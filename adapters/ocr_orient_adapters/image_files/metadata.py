"""EXIF and XMP for an image whose pixels are now stored upright, and words for what was lost."""

import re
from collections.abc import Sequence

import numpy as np
from PIL import ExifTags, Image

from ocr_orient_adapters.reports import PageRecord

_TAG = ExifTags.Base


def upright_exif(block: bytes, size: tuple[int, int], swapped: bool) -> bytes:
    """The same EXIF with no turn, the new size and resolution, and without the old thumbnail."""
    exif = Image.Exif()
    exif.load(block)
    if _TAG.Orientation in exif:
        exif[_TAG.Orientation] = 1
    across, down = _TAG.XResolution, _TAG.YResolution
    if swapped and across in exif and down in exif:
        exif[across], exif[down] = exif[down], exif[across]
    details = exif.get_ifd(ExifTags.IFD.Exif) if ExifTags.IFD.Exif in exif else {}
    for tags, names in (
        (exif, (_TAG.ImageWidth, _TAG.ImageLength)),
        (details, (_TAG.ExifImageWidth, _TAG.ExifImageHeight)),
    ):
        tags.update({name: side for name, side in zip(names, size, strict=True) if name in tags})
    return exif.tobytes()


def upright_xmp(packet: bytes) -> bytes:
    """The same XMP with no turn."""
    return re.sub(rb"""(tiff:Orientation\s*(?:=\s*["']|>)\s*)\d""", rb"\g<1>1", packet)


def as_shown(stored: np.ndarray, orientation: int) -> np.ndarray:
    """An array turned and mirrored as an EXIF orientation says."""
    mirrored = stored[:, ::-1] if orientation in (2, 4, 5, 7) else stored
    return np.rot90(mirrored, {3: 2, 4: 2, 5: 1, 6: 3, 7: 3, 8: 1}.get(orientation, 0))


def encoding_note(changes: Sequence[PageRecord], how: str) -> str:
    """Says that pixels were encoded anew, and whether they were resampled."""
    exact = all(change.move.is_exact for change in changes)
    return f"{'re-encoded' if exact else 'resampled and re-encoded'} {how}"
