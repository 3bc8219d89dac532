"""TIFF: changed pages get new pixels under their old tags. The others are copied as they are."""

import io
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, TypeAlias

import cv2
import numpy as np
import tifftools
from PIL import Image, ImageChops
from tifftools import Tag

from ocr_orient import Transform, decoding
from ocr_orient_adapters.image_files import deep, metadata
from ocr_orient_adapters.image_files.document import ImageDocument, ImagePage
from ocr_orient_adapters.reports import PageRecord

Directory: TypeAlias = dict[str, Any]  # One page, as tifftools reads and writes it.

# The tags that say how pixels are stored: size, depth, coding, strips, tiles and thumbnails.
_STORAGE = {
    *(256, 257, 258, 259, 262, 266, 273, 274, 277, 278, 279, 284, 288, 289, 292, 293, 317),
    *(320, 322, 323, 324, 325, 330, 338, 339, 347, *range(512, 522), *range(529, 533)),
}
_XMP, _GEO_KEYS = 700, 34735
_WHITE_IS_ZERO, _YCBCR = 0, 6
_WRITABLE = ("raw", "tiff_ccitt", "group3", "group4", "packbits", "jpeg", "lzma", "zstd")
_PREDICTED = ("tiff_lzw", "tiff_adobe_deflate", "tiff_deflate")
_JPEG_QUALITY = 95


def obstacle(page: ImagePage) -> str:
    """What a rewrite would lose."""
    tags = _tags(page)
    if _GEO_KEYS in tags:
        return "its place on the map"
    if tags.get(Tag.SamplesPerPixel.value, 1) > len(page.stored.getbands()):
        return "its extra channels"
    if _is_deep_colour(page) and not page.stored.mode.startswith("RGB"):
        return "8 of its 16 bits"
    return ""


def write(document: ImageDocument, changes: Sequence[PageRecord], file: BinaryIO) -> str:
    """Write every page in turn, holding no more than one a process in memory."""
    moves: dict[int, Transform | None] = {change.page: change.move for change in changes}
    with document.path.open("rb") as source, TemporaryDirectory() as spool:
        with decoding.guarded(document.path):
            original = tifftools.read_tiff(source)
        pages = original["ifds"]
        # New pixels are little-endian, and a file has one byte order.
        for number, old in enumerate(pages, 1):
            if original["bigEndian"] and _first(old, Tag.BitsPerSample, 1) > 8:
                moves.setdefault(number, None)
        for number, path, swapped in document.map(partial(_spool, moves, spool), sorted(moves)):
            pages[number - 1] = _merged(pages[number - 1], read_page(path), swapped)
        tifftools.write_tiff(pages, file, bigEndian=False, bigtiff=original["bigtiff"])
    lossy = any(_first(pages[number - 1], Tag.Compression, 1) == 7 for number in moves)
    how = f"as JPEG of quality {_JPEG_QUALITY}" if lossy else "losslessly"
    return metadata.encoding_note(changes, how)


def read_page(path: Path) -> Directory:
    """The page of a one-page file, whose pixels stay in that file until it is written."""
    with path.open("rb") as file:
        return tifftools.read_tiff(file)["ifds"][0] | {"path_or_fobj": path}


def _spool(moves: Mapping[int, Transform | None], folder: str, page: Any) -> tuple[int, Path, bool]:
    move = moves[page.number] or page.plan(0)
    path = Path(folder, f"{page.number}.tif")
    if _is_deep_colour(page):
        path.write_bytes(_encoded_deep(page, move))
    else:
        _encode(page, move, path)
    return page.number, path, page.swaps_axes(move)


def _encode(page: ImagePage, move: Transform, path: Path) -> None:
    tags, compression = _tags(page), page.info["compression"].replace("tiff_jpeg", "jpeg")
    if compression not in _WRITABLE + _PREDICTED:
        compression = "tiff_adobe_deflate"
    settings: dict[str, Any] = {"compression": compression, "icc_profile": None}
    # Pillow would reuse the tags of an image that is still the file's own.
    image = page.image().copy() if move.is_identity else page.corrected(move)
    photometric = tags.get(Tag.Photometric.value, _WHITE_IS_ZERO)
    if photometric == _WHITE_IS_ZERO and image.mode in ("1", "L"):
        image = ImageChops.invert(image)
    if image.mode == "I;16B":
        image = Image.fromarray(np.asarray(image).astype("<u2"))
    if compression == "jpeg":
        settings["quality"] = _JPEG_QUALITY
        image = image.convert("YCbCr") if photometric == _YCBCR else image
    if compression in _PREDICTED and tags.get(Tag.Predictor.value) == 2:
        settings["tiffinfo"] = {Tag.Predictor.value: 2}
    image.save(path, "TIFF", **settings)


def _encoded_deep(page: ImagePage, move: Transform) -> bytes:
    with page.document.path.open("rb") as source:
        old = tifftools.read_tiff(source)["ifds"][page.number - 1]
        old["tags"].pop(Tag.Orientation.value, None)  # OpenCV would act on it, too.
        tifftools.write_tiff([old], alone := io.BytesIO())
    flags = cv2.IMWRITE_TIFF_COMPRESSION, _first(old, Tag.Compression, 1)
    return deep.corrected(page, move, alone.getvalue(), ".tif", *flags)


def _merged(old: Directory, fresh: Directory, swapped: bool) -> Directory:
    """The fresh pixels, with everything else that the old page said."""
    before = old["tags"]
    tags = {tag: value for tag, value in before.items() if tag not in _STORAGE}
    tags |= {tag: value for tag, value in fresh["tags"].items() if tag in _STORAGE}
    if _first(old, Tag.Photometric, _WHITE_IS_ZERO) == _WHITE_IS_ZERO:
        tags[Tag.Photometric.value]["data"] = [_WHITE_IS_ZERO]
    if Tag.ColorMap.value in before and _first(old, Tag.BitsPerSample, 1) == 8:
        tags[Tag.ColorMap.value] = before[Tag.ColorMap.value]  # Pillow rounds it to 8 bits.
    if Tag.ExtraSamples.value in before:
        tags.setdefault(Tag.ExtraSamples.value, before[Tag.ExtraSamples.value])
    across, down = Tag.XResolution.value, Tag.YResolution.value
    if swapped and across in tags and down in tags:
        tags[across], tags[down] = tags[down], tags[across]
    if _XMP in tags and not isinstance(packet := tags[_XMP]["data"], str):
        tags[_XMP]["data"] = metadata.upright_xmp(bytes(packet))
    return fresh | {"tags": tags}


def _tags(page: ImagePage) -> Any:
    return page.stored.tag_v2  # type: ignore[attr-defined]


def _first(page: Directory, tag: Any, default: int) -> int:
    return page["tags"].get(tag.value, {}).get("data", [default])[0]


def _is_deep_colour(page: ImagePage) -> bool:
    bits = _tags(page).get(Tag.BitsPerSample.value, (1,))
    return bits[0] > 8 and len(page.stored.getbands()) > 1
