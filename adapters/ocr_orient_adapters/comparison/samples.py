"""The pages to compare on, each with its true text where there is one."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from ocr_orient import decoding
from ocr_orient.errors import InputError
from ocr_orient_adapters.documents import Page, open_document
from ocr_orient_adapters.engine import readable
from ocr_orient_adapters.options import Options
from ocr_orient_adapters.pdf.document import PdfPage


@dataclass(frozen=True)
class Sample:
    """One page.

    Attributes:
        page: From 1; `None` if the truth is that of the whole file.
        truth_from: `"txt"`, `"pdf"`, or `"engine"` where there is no truth.
    """

    file: str
    page: int | None
    image: Image.Image
    truth: str
    truth_from: str


def samples(path: Path, options: Options) -> Iterator[Sample]:
    """A file's chosen pages. A `.txt` beside it comes before a born-digital page's own text.

    Raises:
        InputError: The file or its truth is unreadable, or the two do not fit.
    """
    with open_document(path, options) as document:
        text, numbers = _text_beside(path), document.chosen_pages()
        parts = text.split("\f") if text is not None else []
        if len(parts) > document.page_count and not parts[-1].strip():
            parts.pop()  # Tesseract and pdftotext also end the last page with a form feed.
        by_page = len(parts) == document.page_count
        if parts and not by_page and len(numbers) < document.page_count:
            raise InputError(f"{path}: to choose pages, part those of its .txt with form feeds")
        for number in numbers:
            page = document.page(number)
            image = readable(page.image().copy())
            if text is None:
                own = _own_text(page)
                yield Sample(str(path), number, image, own, "pdf" if own else "engine")
            elif by_page:
                yield Sample(str(path), number, image, parts[number - 1], "txt")
            else:
                yield Sample(str(path), None, image, text, "txt")


def _text_beside(path: Path) -> str | None:
    names = (f"{stem}.{suffix}" for stem in (path.name, path.stem) for suffix in ("txt", "TXT"))
    found = next(filter(Path.is_file, map(path.with_name, names)), None)
    if found is None:
        return None
    with decoding.guarded(found):
        data = found.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError as error:
        raise InputError(f"{found}: not Unicode text; save it as UTF-8") from error


def _own_text(page: Page) -> str:
    """A born-digital page's text. An OCR layer or a stamp on a scan is no truth."""
    if not isinstance(page, PdfPage):
        return ""
    if not page.layout.texts or page.layout.image_cover(page.sheet) > 0.5:
        return ""
    with page.document.reading():
        text = page.handle.get_textpage().get_text_bounded()
    return text.replace("\x02", "-\n").strip()  # pdfium's mark for a hyphen at a line's end.
