"""pytesseract's calls, with the same arguments and results, on corrected pages."""

import csv
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image, ImageSequence

from ocr_orient import InputError, Orienter, Transform, decoding, images
from ocr_orient.errors import EngineError
from ocr_orient.images import ImageLike
from ocr_orient_adapters import osd
from ocr_orient_adapters.engine import Adapter, Page, TextLine
from ocr_orient_adapters.extras import require
from ocr_orient_adapters.tesseract import boxes, program

Frame = Literal["source", "corrected"]


class TesseractAdapter(Adapter):
    """Stands in for the `pytesseract` module. Arrays are RGB.

    A page that needs no correction reaches pytesseract as it was given, so its result is the same.

    Args:
        orienter: Corrects the pages.
        lang: Tesseract's language, for `recognize` and for calls that name none.
        config: Further arguments for Tesseract, in every call.
    """

    def __init__(
        self, orienter: Orienter | None = None, *, lang: str | None = None, config: str = ""
    ) -> None:
        super().__init__(orienter)
        self.lang, self.config = lang, config

    def read(self, image: Page) -> list[TextLine]:
        """Read a page as it lies.

        Raises:
            EngineError: Tesseract failed.
        """
        with program.as_file([image]) as path:
            try:
                return boxes.lines_in(program.call("image_to_data", path, self.lang, self.config))
            except require("pytesseract").TesseractError as error:
                raise EngineError(f"Tesseract failed: {error.message}") from error

    def image_to_string(
        self,
        image: ImageLike,
        lang: str | None = None,
        config: str = "",
        nice: int = 0,
        output_type: str = "string",
        timeout: float = 0,
    ) -> Any:
        """The text of the corrected page."""
        return self._run("image_to_string", image, lang, config, nice, output_type, timeout)[0]

    def image_to_data(
        self,
        image: ImageLike,
        lang: str | None = None,
        config: str = "",
        nice: int = 0,
        output_type: str = "string",
        timeout: float = 0,
        pandas_config: dict[str, Any] | None = None,
        *,
        frame: Frame = "source",
    ) -> Any:
        """Words with boxes: in the image that you gave, or with `frame="corrected"` in ours."""
        in_source = _is_source(frame)
        tsv, transforms = self._run("image_to_data", image, lang, config, nice, "string", timeout)
        if in_source and transforms:
            tsv = boxes.tsv_in_source(tsv, transforms)
        if output_type == "data.frame":
            options = {"quoting": csv.QUOTE_NONE, "sep": "\t"} | (pandas_config or {})
            return require("pandas").read_csv(io.StringIO(tsv), **options)
        if output_type == "dict":
            return require("pytesseract").pytesseract.file_to_dict(tsv, "\t", -1)
        return {"string": tsv, "bytes": tsv.encode()}[output_type]

    def image_to_pdf_or_hocr(
        self,
        image: ImageLike,
        lang: str | None = None,
        config: str = "",
        nice: int = 0,
        extension: str = "pdf",
        timeout: float = 0,
        *,
        frame: Frame = "source",
    ) -> bytes:
        """A searchable PDF of the corrected page, or hOCR with boxes as in `image_to_data`."""
        in_source = _is_source(frame)
        arguments = (lang, config, nice, extension, timeout)
        output, transforms = self._run("image_to_pdf_or_hocr", image, *arguments)
        if extension == "hocr" and in_source and transforms:
            return boxes.hocr_in_source(output.decode(), transforms).encode()
        return output

    def image_to_osd(
        self,
        image: ImageLike,
        lang: str = "osd",
        config: str = "",
        nice: int = 0,
        output_type: str = "string",
        timeout: float = 0,
    ) -> Any:
        """The orientation fields of Tesseract's OSD, from our models. No script is reported.

        Neither Tesseract nor pytesseract is needed, so only `image` and `output_type` matter.
        """
        text, fields = "", {}
        for number, page in enumerate(_pages(image, reduced=True)):
            turn, confidence = osd.orientation(self.orienter.detect(page))
            rotate = -turn % 360
            text += (
                f"Page number: {number}\nOrientation in degrees: {turn}\nRotate: {rotate}\n"
                f"Orientation confidence: {confidence:.2f}\n"
            )
            fields = {
                "page_num": number,
                "orientation": turn,
                "rotate": rotate,
                "orientation_conf": confidence,
            }
        return {"string": text, "bytes": text.encode(), "dict": fields}[output_type]

    def _run(
        self, function: str, image: ImageLike, lang: str | None, config: str, *rest: Any
    ) -> tuple[Any, list[Transform]]:
        """pytesseract's result, and each page's transform; none if the input went through as is."""
        transforms: list[Transform] = []
        plain: list[bool] = []

        def corrected() -> Iterator[Page]:
            for page in _pages(image):
                plain.append(_is_plain(page))
                fixed = self.correct(page)
                transforms.append(fixed.transform)
                yield fixed.image

        arguments = (lang or self.lang, f"{self.config} {config}".strip(), *rest)
        with program.as_file(corrected()) as path:
            if not all(plain) or not all(transform.is_identity for transform in transforms):
                return program.call(function, path, *arguments), transforms
        given = os.fspath(image) if isinstance(image, os.PathLike) else image
        return program.call(function, given, *arguments), []


def image_to_osd(image: ImageLike, *arguments: Any, **options: Any) -> Any:
    """`TesseractAdapter.image_to_osd` with default settings."""
    return TesseractAdapter().image_to_osd(image, *arguments, **options)


def _is_source(frame: Frame) -> bool:
    if frame not in ("source", "corrected"):
        raise InputError(f'frame is "source" or "corrected", not {frame!r}')
    return frame == "source"


def _pages(image: ImageLike, *, reduced: bool = False) -> Iterator[Page]:
    """What Tesseract would read: every frame of a TIFF file, and every file that a .txt lists."""
    if isinstance(image, Image.Image | np.ndarray):
        yield image
        return
    with decoding.guarded(image):
        is_list = Path(image).suffix.lower() == ".txt"
        for path in Path(image).read_text("utf-8").splitlines() if is_list else [image]:
            with decoding.open_image(path) as opened:
                if reduced:
                    decoding.reduce(opened)
                frames = opened.format == "TIFF" and not is_list
                yield from ImageSequence.Iterator(opened) if frames else [opened]


def _is_plain(image: Page) -> bool:
    """Whether pytesseract takes this input, and sees in it what a viewer shows."""
    if isinstance(image, np.ndarray):
        return image.dtype == np.uint8 and image.shape[2:] != (1,)
    with decoding.guarded(getattr(image, "filename", "") or "the image"):
        upright = images.orientation(image) == 1  # Pillow decodes a PNG to find this out.
    return (
        image.mode in ("1", "L", "LA", "P", "RGB", "RGBA")
        and image.format in (None, "BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP")
        and upright
    )
