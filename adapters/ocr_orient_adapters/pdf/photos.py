"""A PDF page that is one photo: its stored pixels, and its replacement by the flattened page."""

import io
import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pikepdf
import pypdfium2.raw as raw
from PIL import Image

from ocr_orient import Transform, angles, moving
from ocr_orient_adapters.pdf import annotations, destinations, geometry, hidden_text, objects, scans

if TYPE_CHECKING:
    from ocr_orient_adapters.pdf.document import PdfDocument, PdfPage

_MIN_COVER = 0.4  # A photo that is fitted onto A4 with margins covers more; a figure, less.
_MAX_PIXELS = 250_000_000  # More than any phone takes.
_JPEG_QUALITY = 92


def replace_photos(document: "PdfDocument", moves: Mapping[int, Transform]) -> None:
    """Flatten the photos on the pages of these numbers, and move the links that lead to them."""
    moved = {}
    for number, move in moves.items():
        page = document.page(number)
        with document.reading():
            moved[page.source.obj.objgen] = Photo.known_on(page).replace(move), page.sheet.box
    if moved:
        destinations.move(document.pdf, moved)


@dataclass(frozen=True)
class Photo:
    """A page's only image. `to_page` leads from its pixels to the page's coordinates."""

    page: "PdfPage"
    stream: pikepdf.Object
    image: Image.Image
    to_page: np.ndarray

    @classmethod
    def on(cls, page: "PdfPage") -> "Photo | None":
        """The photo, if the page shows all of it as it is stored, and nothing else."""
        drawn = page.layout
        if not drawn.is_one_image or drawn.image_cover(page.sheet) < _MIN_COVER:
            return None
        (placement,) = drawn.images
        square = geometry.corners((0, 0, 1, 1))
        shown = geometry.apply(page.sheet.to_pixels((1, 1)) @ placement, square)
        if np.abs(shown - 0.5).max() > 0.505 or np.linalg.det(placement) <= 0:
            return None
        with page.document.reading():
            stream = scans.plain_image(page.source)
            if stream is None or stream.get("/ImageMask") is True:
                return None
            stored = next(page.handle.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
            if math.prod(stored.get_px_size()) > _MAX_PIXELS:
                return None
            image = stored.get_bitmap().to_pil()
            image = image.convert("L" if image.mode == "L" else "RGB")
            inches_a_unit = float(page.source.get("/UserUnit", 1)) / 72
        to_page = placement @ geometry.from_pdf((1 / image.width, 0, 0, -1 / image.height, 0, 1))
        pixel = np.linalg.norm(to_page[:2, :2], axis=0)
        image.info["dpi"] = tuple(1 / (pixel * inches_a_unit))
        return cls(page, stream, image, to_page)

    @classmethod
    def known_on(cls, page: "PdfPage") -> "Photo":
        """The photo of a page on which `on` has found one before."""
        photo = cls.on(page)
        assert photo is not None
        return photo

    def own_angle(self, correction: float) -> float:
        """The correction of the stored pixels that amounts to this one of the page as shown."""
        x, y = (self.page.sheet.to_shown @ self.to_page)[:2, 0]
        return angles.wrap(round(correction - math.degrees(math.atan2(y, x)), 3))

    def obstacle(self) -> str:
        """What could not follow the pixels to their new places, if anything."""
        with self.page.document.reading():
            if len(annotations.outline(self.page.source)):
                return "its annotations"
            return "its tags" if "/StructParents" in self.page.source.obj else ""

    def replace(self, move: Transform) -> np.ndarray:
        """Make the flattened photo the page, with its text layer.

        Returns:
            The matrix that comes closest to what happened to the page's coordinates.
        """
        pdf, page = self.page.document.pdf, self.page.source
        flat = moving.transformed(self.image, move)
        size = move.output_pixel * move.output_size
        size = size * self.page.sheet.shown_size.max() / size.max()

        def moved(points: np.ndarray) -> np.ndarray:
            pixels = move.to_output(geometry.apply(np.linalg.inv(self.to_page), points))
            return ((0, 1) + pixels / move.output_size * (1, -1)) * size

        content = f"q {objects.spelled([size[0], 0, 0, size[1], 0, 0])} cm /Photo Do Q\n".encode()
        resources = pikepdf.Dictionary(XObject={"/Photo": self._encoded(flat)})
        if words := hidden_text.read_words(self.page.handle):
            points = moved(np.array([word.points for word in words])).reshape(-1, 3, 2)
            words = [replace(word, points=new) for word, new in zip(words, points, strict=True)]
            commands, resources.Font = hidden_text.layer(pdf, words)
            content += commands
        page.obj.Contents, page.obj.Resources = pdf.make_stream(content), resources
        page.obj.MediaBox = page.obj.CropBox = objects.array([0, 0, *size])
        page.obj.Rotate = 0
        for key in ("/BleedBox", "/TrimBox", "/ArtBox", "/Thumb"):
            if key in page.obj:
                del page.obj[key]
        before = geometry.apply(self.to_page, geometry.corners((0, 0, *self.image.size)))
        before = (before + before.mean(axis=0)) / 2
        fit = np.linalg.lstsq(np.column_stack([before, np.ones(4)]), moved(before), rcond=None)[0]
        return geometry.from_pdf(fit)

    def _encoded(self, image: Image.Image) -> pikepdf.Object:
        """Lossy only if the photo was, and black and white if it was."""
        bits = 8
        if {"/DCTDecode", "/JPXDecode"} & set(objects.filters(self.stream)):
            image.save(file := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY)
            data, encoding = file.getvalue(), pikepdf.Name.DCTDecode
        else:
            if self.stream.get("/BitsPerComponent") == 1 and image.mode == "L":
                image, bits = image.convert("1", dither=Image.Dither.NONE), 1
            data, encoding = zlib.compress(image.tobytes()), pikepdf.Name.FlateDecode
        return self.page.document.pdf.make_stream(
            data,
            Type=pikepdf.Name.XObject,
            Subtype=pikepdf.Name.Image,
            Width=image.width,
            Height=image.height,
            ColorSpace=pikepdf.Name("/DeviceRGB" if image.mode == "RGB" else "/DeviceGray"),
            BitsPerComponent=bits,
            Filter=encoding,
        )
