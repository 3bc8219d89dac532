"""PNG: new pixel chunks among the file's old ones."""

import io
import struct
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from PIL import PngImagePlugin

from ocr_orient import Transform
from ocr_orient_adapters.image_files import PNG_EFFORT, deep, metadata
from ocr_orient_adapters.image_files.document import ImageDocument, ImagePage
from ocr_orient_adapters.reports import PageRecord

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_STALE = (b"hIST", b"iDOT", b"eXIf")
_BY_DEPTH = (b"sBIT", b"bKGD")
_XMP, _EXIF_AS_TEXT = b"XML:com.adobe.xmp\0", b"Raw profile type exif\0"
_DEPTH_AND_COLOUR = slice(24, 26)


def obstacle(page: ImagePage) -> str:
    """What a rewrite would lose."""
    with page.document.path.open("rb") as file:
        return "8 of its 16 bits" if file.read(26)[_DEPTH_AND_COLOUR] == b"\x10\x04" else ""


def write(document: ImageDocument, changes: Sequence[PageRecord], file: BinaryIO) -> str:
    """Write the new pixels under the file's old metadata."""
    page, move, original = document.page(1), changes[0].move, document.path.read_bytes()
    if original[_DEPTH_AND_COLOUR] in (b"\x10\x02", b"\x10\x06"):
        fresh = deep.corrected(page, move, original, ".png")
    else:
        page.corrected(move).save(buffer := io.BytesIO(), "PNG", compress_level=PNG_EFFORT)
        fresh = buffer.getvalue()
    header, *pixels = (chunk for chunk in _chunks(fresh) if chunk[0] in _PIXELS)
    same_depth = fresh[_DEPTH_AND_COLOUR] == original[_DEPTH_AND_COLOUR]
    kept = [c for c in _kept(page, move, original) if same_depth or c[0] not in _BY_DEPTH]
    # The background colour must follow the palette, and most of the rest precede it.
    rank = {b"PLTE": 1, b"tRNS": 2, b"bKGD": 2, b"IDAT": 3, b"IEND": 4}
    file.write(_SIGNATURE)
    for kind, data in [header, *sorted(kept + pixels, key=lambda chunk: rank.get(chunk[0], 0))]:
        PngImagePlugin.putchunk(file, kind, data)
    return metadata.encoding_note(changes, "losslessly")


def _kept(page: ImagePage, move: Transform, original: bytes) -> Iterator[tuple[bytes, bytes]]:
    swapped = page.swaps_axes(move)
    exif = page.info.get("exif", b"")
    for kind, data in _chunks(original):
        if kind == b"pHYs" and swapped:
            yield kind, data[4:8] + data[:4] + data[8:]
        elif data.startswith(_XMP) and "XML:com.adobe.xmp" in page.info:
            packet = metadata.upright_xmp(page.info["XML:com.adobe.xmp"].encode())
            yield b"iTXt", _XMP + b"\0\0\0\0" + packet
        elif data.startswith(_EXIF_AS_TEXT):
            exif = exif or bytes.fromhex(page.info["Raw profile type exif"].split("\n", 3)[3])
        elif kind not in _PIXELS + _STALE:
            yield kind, data
    if exif:
        block = metadata.upright_exif(exif, move.output_size, swapped)
        yield b"eXIf", block.removeprefix(b"Exif\0\0")


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    position, kind = len(_SIGNATURE), b""
    while kind != b"IEND" and position + 12 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, position)
        yield kind, png[position + 8 : position + 8 + length]
        position += length + 12
