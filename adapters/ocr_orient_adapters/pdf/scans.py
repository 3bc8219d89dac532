"""A quick view of a page that is one JPEG: decode that at reduced size, and render nothing."""

import io

import cv2
import numpy as np
import pikepdf
from PIL import Image

from ocr_orient_adapters.image_files.jpeg import reduce_decoding
from ocr_orient_adapters.pdf import geometry
from ocr_orient_adapters.pdf.geometry import Sheet

_CHANGES_ITS_LOOK = ("/SMask", "/Mask", "/OC", "/Decode", "/DecodeParms")
_MAX_STRETCH = 4  # The view's pixels over the image's. Beyond this, it is a picture on a page.


def jpeg_view(page: pikepdf.Page, sheet: Sheet, placement: np.ndarray) -> np.ndarray | None:
    """The page in gray, or `None` if its only image is not a JPEG that shows as it is stored."""
    stream = _plain_jpeg(page)
    if stream is None:
        return None
    try:
        with Image.open(io.BytesIO(stream.read_raw_bytes()), formats=["JPEG"]) as image:
            if image.mode == "CMYK" or image.size != (stream.Width, stream.Height):
                return None
            reduce_decoding(image)
            gray = np.asarray(image if image.mode == "L" else image.convert("L"))
    except (OSError, ValueError):
        return None  # Renderers forgive more damage than Pillow does.
    return _placed(gray, sheet, placement)


def _plain_jpeg(page: pikepdf.Page) -> pikepdf.Object | None:
    objects = page.obj.get("/Resources", {}).get("/XObject", {})
    if len(objects) != 1:
        # Some files list every page's image on every page.
        names = [str(drawn.operands[0]) for drawn in pikepdf.parse_content_stream(page, "Do")]
        objects = {name: objects[name] for name in names if name in objects}
    for stream in objects.values():
        if isinstance(stream, pikepdf.Stream) and stream.get("/Subtype") == "/Image":
            is_jpeg = filters(stream) == ["/DCTDecode"]
            return stream if is_jpeg and not any(k in stream for k in _CHANGES_ITS_LOOK) else None
    return None


def filters(stream: pikepdf.Object) -> list[str]:
    """The names of a stream's encodings."""
    names = stream.get("/Filter")
    return [] if names is None else [str(name) for name in names.wrap_in_array()]


def _placed(gray: np.ndarray, sheet: Sheet, placement: np.ndarray) -> np.ndarray | None:
    height, width = gray.shape
    to_page = placement @ geometry.from_pdf((1 / width, 0, 0, -1 / height, 0, 1))
    pixel = np.linalg.norm(to_page[:2, :2], axis=0).min()
    if not (pixel > 0 and sheet.shown_size.prod() / pixel**2 <= _MAX_STRETCH * gray.size):
        return None
    size = np.maximum(1, (sheet.shown_size / pixel).round()).astype(int)
    half = geometry.translation(np.array([0.5, 0.5]))  # OpenCV counts from pixel centres.
    matrix = np.linalg.inv(half) @ sheet.to_pixels(size) @ to_page @ half
    whole = matrix.round()
    drift = geometry.apply(matrix - whole, geometry.corners((0, 0, width, height)))
    if np.abs(drift).max() < 1 and round(abs(np.linalg.det(whole))) == 1:
        return cv2.warpAffine(gray, whole[:2], size.tolist(), None, cv2.INTER_NEAREST, 0, (255,))
    return cv2.warpAffine(gray, matrix[:2], size.tolist(), None, cv2.INTER_LINEAR, 0, (255,))
