"""WebP, BMP and HEIC, whose metadata Pillow's own writers carry over."""

from collections.abc import Sequence
from typing import Any, BinaryIO

from ocr_orient_adapters.image_files import metadata
from ocr_orient_adapters.image_files.document import ImageDocument, ImagePage
from ocr_orient_adapters.reports import PageRecord

_QUALITY = {"WEBP": 95, "HEIF": 90}  # Neither format records the quality that it was saved with.


def obstacle(page: ImagePage) -> str:
    """What a rewrite would lose."""
    if page.document.format not in (*_QUALITY, "BMP"):
        return f"its format, {page.document.format}; name a .png as the output"
    if page.info.get("bit_depth", 8) > 8:
        return "the depth of its colours; name a .png as the output"
    if page.document.format == "BMP" and page.stored.mode == "RGBA":
        return "its transparency; name a .png as the output"
    return ""


def write(document: ImageDocument, changes: Sequence[PageRecord], file: BinaryIO) -> str:
    """Save the corrected pixels with the file's own settings."""
    page, move = document.page(1), changes[0].move
    image = page.corrected(move)
    settings: dict[str, Any] = {k: image.info[k] for k in ("dpi", "icc_profile") if k in image.info}
    if exif := page.info.get("exif"):
        settings["exif"] = metadata.upright_exif(exif, image.size, page.swaps_axes(move))
    if xmp := page.info.get("xmp"):
        settings["xmp"] = metadata.upright_xmp(xmp)
    if document.format == "BMP" or _is_lossless_webp(document):
        image.save(file, document.format, lossless=True, exact=True, **settings)
        return metadata.encoding_note(changes, "losslessly")
    image.save(file, document.format, quality=_QUALITY[document.format], **settings)
    note = metadata.encoding_note(changes, f"at quality {_QUALITY[document.format]}")
    extras = page.info.get("depth_images") or page.info.get("aux")
    return f"{note}; its depth or gain maps are dropped" if extras else note


def _is_lossless_webp(document: ImageDocument) -> bool:
    with document.path.open("rb") as file:
        file.seek(12)
        while document.format == "WEBP" and (chunk := file.read(8)):
            if chunk[:4] in (b"VP8L", b"VP8 "):
                return chunk[:4] == b"VP8L"
            length = int.from_bytes(chunk[4:], "little")
            file.seek(length + length % 2, 1)
    return False
