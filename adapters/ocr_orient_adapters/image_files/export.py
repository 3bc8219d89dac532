"""Corrected pages as images in another format: one TIFF, or a PNG or JPEG for each page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image

from ocr_orient import Transform, images, moving
from ocr_orient.errors import OutputError, UsageError
from ocr_orient_adapters import storage
from ocr_orient_adapters.documents import Document, Page, named_format
from ocr_orient_adapters.image_files import PNG_EFFORT
from ocr_orient_adapters.reports import Action, PageRecord

_PAGE_NUMBER = re.compile(r"%(0\d)?d|\{(?:page)?(?::(0\d)d?)?\}")
_MODES = {
    "PNG": ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B"),
    "JPEG": ("L", "RGB", "CMYK"),
    "TIFF": ("1", "L", "LA", "RGB", "RGBA", "CMYK", "I;16", "I", "F"),
}


def is_wanted(document: Document, target: Path) -> bool:
    """Whether the target's name asks for page images. Refuses one that cannot hold the pages."""
    wanted, numbered = named_format(target), _is_pattern(document, target)
    if not numbered and wanted in ("", document.format, named_format(document.path)):
        return False
    if wanted not in _MODES:
        raise UsageError(f"{target}: pages can be written as .png, .tif or .jpg only")
    _numbers(document, target)
    return True


def write(document: Document, records: Sequence[PageRecord], target: Path) -> list[PageRecord]:
    """Write the pages, and return their records with each matrix in the images' pixels."""
    corrections = {
        record.page: record.move if record.action is Action.DEWARPED else record.correction
        for record in records
    }
    numbers = _numbers(document, target)
    if named_format(target) != "TIFF" or _is_pattern(document, target):
        paths = {number: _numbered(document, target, number) for number in numbers}
        if any(storage.same_file(document.path, path) for path in paths.values()):
            raise OutputError(f"{target}: would replace the input")
        try:
            matrices = _save_all(document, corrections, paths)
        finally:
            storage.remove_parts(paths.values())
    else:
        import tifftools

        from ocr_orient_adapters.image_files.tiff import read_page

        with storage.atomic(target, like=document.path) as file, TemporaryDirectory() as spool:
            paths = {number: Path(spool, f"{number}.tif") for number in numbers}
            matrices = _save_all(document, corrections, paths)
            tifftools.write_tiff([read_page(path) for path in paths.values()], file)
    return [replace(record, matrix=matrices[record.page]) for record in records]


def _is_pattern(document: Document, target: Path) -> bool:
    return target.name != document.path.name and bool(_PAGE_NUMBER.search(target.name))


def _numbered(document: Document, target: Path, number: int) -> Path:
    if not _is_pattern(document, target):
        return target
    name = _PAGE_NUMBER.sub(lambda m: format(number, m[1] or m[2] or ""), target.name)
    return target.with_name(name)


def _numbers(document: Document, target: Path) -> Sequence[int]:
    """Every page, or the chosen one if the target holds only one."""
    if named_format(target) == "TIFF" or _is_pattern(document, target) or document.page_count == 1:
        return range(1, document.page_count + 1)
    if len(chosen := document.chosen_pages()) != 1:
        example = target.with_stem(f"{target.stem}-%03d").name
        raise UsageError(f"{target}: holds one page; name a .tif, or a pattern like {example}")
    return chosen


def _save_all(
    document: Document, corrections: Mapping[int, float | Transform], paths: Mapping[int, Path]
) -> dict[int, Any]:
    save = partial(_save, corrections, paths, document.path, document.format == "PDF")
    return dict(document.map(save, list(paths)))


def _save(
    corrections: Mapping[int, float | Transform],
    paths: Mapping[int, Path],
    source: Path,
    rendered: bool,
    page: Page,
) -> tuple[int, Any]:
    move, path = corrections.get(page.number, 0), paths[page.number]
    if isinstance(move, Transform):
        image = page.corrected(move)
    else:
        image = _simplest(page.image()) if rendered else page.image()
        move = Transform(move, image.size, images.pixel_aspect(image))
        image = moving.transformed(image, move)
    image = _in_a_mode_of(named_format(path), image)
    settings: dict[str, Any] = {
        key: image.info[key] for key in ("dpi", "icc_profile") if key in image.info
    }
    if named_format(path) == "TIFF":
        settings["compression"] = "group4" if image.mode == "1" else "tiff_adobe_deflate"
    elif named_format(path) == "JPEG":
        settings["quality"] = 95
    else:
        settings["compress_level"] = PNG_EFFORT
    with storage.atomic(path, like=source) as file:
        image.save(file, named_format(path), **settings)
    return page.number, None if move.is_identity or move.dewarped else move.matrix.round(8).tolist()


def _simplest(render: Image.Image) -> Image.Image:
    """An RGB render as gray, or as black and white, if that changes no pixel."""
    red, green, blue = (np.asarray(band) for band in render.split())
    if not (np.array_equal(red, green) and np.array_equal(red, blue)):
        return render
    simple = Image.fromarray(red if ((red > 0) & (red < 255)).any() else red > 0)
    simple.info = render.info
    return simple


def _in_a_mode_of(name: str, image: Image.Image) -> Image.Image:
    if image.mode in _MODES[name]:
        return image.copy()  # A plain image: Pillow would reuse a TIFF's own tags.
    if image.mode == "1" or image.mode.startswith(("I", "F")):
        converted = Image.fromarray(images.pixels(np.asarray(image)))
    else:
        converted = image.convert("RGBA" if image.has_transparency_data else "RGB")
    if converted.mode not in _MODES[name]:
        white = Image.new("RGBA", image.size, "white")
        converted = Image.alpha_composite(white, converted).convert("RGB")
    # A colour profile holds only for the kind of colour that it was made for.
    keys = ("dpi", "icc_profile") if image.mode in ("P", "RGBA") else ("dpi",)
    converted.info = {key: image.info[key] for key in keys if key in image.info}
    return converted
