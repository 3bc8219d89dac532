"""JPEG: turned losslessly by jpegtran where that is possible, else saved with its own tables."""

import io
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from PIL import JpegImagePlugin

from ocr_orient import Transform
from ocr_orient_adapters.image_files import metadata
from ocr_orient_adapters.reports import PageRecord

if TYPE_CHECKING:
    from ocr_orient_adapters.image_files.document import ImageDocument, ImagePage

_START, _SCAN, _END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"
# jpegtran's names for what each EXIF orientation does.
_OPERATIONS = {
    1: "",
    2: "-flip horizontal",
    3: "-rotate 180",
    4: "-flip vertical",
    5: "-transpose",
    6: "-rotate 90",
    7: "-transverse",
    8: "-rotate 270",
}


def obstacle(page: "ImagePage") -> str:
    """Any JPEG that can be read can be written."""
    return ""


def write(document: "ImageDocument", changes: Sequence[PageRecord], file: BinaryIO) -> str:
    """Write the new pixels under the file's old metadata."""
    page, move, original = document.page(1), changes[0].move, document.path.read_bytes()
    losses = []
    pixels = _transcoded(page, move, original) if move.is_exact else None
    if pixels is None:
        pixels = _encoded(page, move)
        losses.append(metadata.encoding_note(changes, "with its own quantization tables"))
        if move.is_exact and not shutil.which("jpegtran"):
            losses.append("install jpegtran for lossless turns")
    file.write(_START + b"".join(_segments(page, move)) + _without_jfif(pixels))
    if "mp" in page.info:
        losses.append("the previews or gain maps stored after it are dropped")
    else:
        file.write(_trailer(page.stored, original))
    return "; ".join(losses)


def _transcoded(page: "ImagePage", move: Transform, original: bytes) -> bytes | None:
    """The same coefficients in their new places, unless part of an edge would be trimmed."""
    if not (jpegtran := shutil.which("jpegtran")):
        return None
    probe = np.arange(6).reshape(2, 3)
    wanted = np.rot90(metadata.as_shown(probe, page.orientation), round(move.angle / 90))
    [operation] = (
        name for tag, name in _OPERATIONS.items()
        if np.array_equal(metadata.as_shown(probe, tag), wanted)
    )  # fmt: skip
    coding = "-progressive" if page.info.get("progressive") else "-optimize"
    command = [jpegtran, "-perfect", "-copy", "none", coding, *operation.split()]
    done = subprocess.run(command, input=original, capture_output=True, check=False)
    return done.stdout if done.returncode == 0 else None


def _encoded(page: "ImagePage", move: Transform) -> bytes:
    stored: Any = page.stored
    file = io.BytesIO()
    # Colour at full resolution stands in for a subsampling that Pillow cannot write.
    subsampling = max(0, JpegImagePlugin.get_sampling(stored))
    page.corrected(move).save(
        file,
        "JPEG",
        qtables=stored.quantization,
        subsampling=subsampling,
        progressive=bool(page.info.get("progressive")),
        comment=b"",
        xmp=b"",
    )
    return file.getvalue()


def _segments(page: "ImagePage", move: Transform) -> Iterator[bytes]:
    """The original's metadata, less what describes its old encoding or its thumbnails."""
    swapped = page.swaps_axes(move)
    for name, data in page.stored.applist:  # type: ignore[attr-defined]
        if data.startswith((b"MPF\0", b"JFXX\0")) or (name, data[:5]) == ("APP14", b"Adobe"):
            continue
        if data.startswith(b"JFIF\0"):
            across, down = data[8:10], data[10:12]
            data = data[:8] + (down + across if swapped else across + down) + b"\0\0"
        elif data.startswith(b"Exif\0\0"):
            data = metadata.upright_exif(data, move.output_size, swapped)
        elif name == "APP1":
            data = metadata.upright_xmp(data)
        marker = 0xFE if name == "COM" else 0xE0 + int(name.removeprefix("APP"))
        yield bytes([0xFF, marker]) + (len(data) + 2).to_bytes(2) + data


def _without_jfif(jpeg: bytes) -> bytes:
    """A fresh JPEG, less its start marker and the default header after it."""
    return jpeg[4 + int.from_bytes(jpeg[4:6]) :] if jpeg[6:11] == b"JFIF\0" else jpeg[2:]


def _trailer(stored: Any, original: bytes) -> bytes:
    """What follows the image, such as a motion photo's video."""
    past_metadata = sum(len(data) + 4 for _, data in stored.applist)
    return original[original.find(_SCAN, past_metadata) :].partition(_END)[2]
