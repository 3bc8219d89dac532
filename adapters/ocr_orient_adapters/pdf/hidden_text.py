"""A photo's invisible OCR layer, read as words and written again where the words now lie.

No one matrix moves the old layer onto a flattened page, and its runs may span a curved line.
"""

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ocr_orient_adapters.pdf import geometry, objects

_CODES = 100  # Characters a font: the most that one block of a ToUnicode map may hold.
_WIDTH = 0.5  # Of each character, in ems.


@dataclass(frozen=True, eq=False)
class Word:
    """Characters in the order drawn, and 3 x 2 points: the baseline's ends, and one em above."""

    text: str
    points: np.ndarray


def read_words(page: pdfium.PdfPage) -> list[Word]:
    """Every word of a page, in its coordinates."""
    text = page.get_textpage()
    try:
        letters = [chr(raw.FPDFText_GetUnicode(text, i)) for i in range(text.count_chars())]
        runs = groupby(range(len(letters)), lambda index: letters[index].isspace())
        return [_word(text, letters, list(run)) for blank, run in runs if not blank]
    finally:
        text.close()


def layer(pdf: pikepdf.Pdf, words: Sequence[Word]) -> tuple[bytes, pikepdf.Dictionary]:
    """The commands that draw the words invisibly, and the fonts that they name."""
    alphabet = sorted({" ", *"".join(word.text for word in words)})
    codes = {letter: divmod(index, _CODES) for index, letter in enumerate(alphabet)}
    fonts = {
        f"/Hidden{first // _CODES}": _font(pdf, alphabet[first : first + _CODES])
        for first in range(0, len(alphabet), _CODES)
    }
    commands = (command for word in words for command in _commands(word, codes))
    return "\n".join(["BT 3 Tr", *commands, "ET"]).encode(), pikepdf.Dictionary(fonts)


def _word(text: pdfium.PdfTextPage, letters: list[str], indices: list[int]) -> Word:
    m, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text, indices[0], m)
    raw.FPDFText_GetCharOrigin(text, indices[0], x, y)
    origin, along = np.array([x.value, y.value]), np.array([m.a, m.b]) / (np.hypot(m.a, m.b) or 1)
    em = np.array([-along[1], along[0]]) * np.hypot(m.c, m.d)
    em *= abs(raw.FPDFText_GetFontSize(text, indices[0]))
    boxes = [geometry.corners(text.get_charbox(index, loose=True)) for index in indices]
    reach = (np.array(boxes) - origin) @ along
    # Readers turn right-to-left words round, so they are stored as drawn.
    drawn = [letters[indices[i]] for i in np.argsort(reach.mean(axis=1), kind="stable")]
    start, end = origin + along * reach.min(), origin + along * reach.max()
    # pdfium hands out rare characters in two halves, and a hyphen at a line's end as a 2.
    joined = "".join(drawn).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Word(joined.replace("\x02", "-"), np.array([start, end, start + em]))


def _commands(word: Word, codes: dict[str, tuple[int, int]]) -> Iterator[str]:
    start, end, top = word.points
    size = max(float(np.linalg.norm(top - start)), 0.01)
    along = (end - start) / (len(word.text) * _WIDTH * size)
    yield f"{objects.spelled([along, (top - start) / size, start])} Tm"
    for font, run in groupby((codes[letter] for letter in word.text + " "), lambda code: code[0]):
        yield f"/Hidden{font} {size:.2f} Tf <{bytes(code for _, code in run).hex()}> Tj"


def _font(pdf: pikepdf.Pdf, letters: list[str]) -> pikepdf.Object:
    """A font of empty glyphs, which needs no font program."""
    pairs = (f"<{i:02x}> <{letter.encode('utf-16-be').hex()}>" for i, letter in enumerate(letters))
    to_unicode = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Hidden def\n"
        "/CMapType 2 def 1 begincodespacerange <00> <ff> endcodespacerange\n"
        f"{len(letters)} beginbfchar {' '.join(pairs)} endbfchar\n"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    )
    box = [0, -200, round(1000 * _WIDTH), 800]
    font = pikepdf.Dictionary(
        Type=pikepdf.Name.Font,
        Subtype=pikepdf.Name.Type3,
        FontBBox=box,
        FontMatrix=[0.001, 0, 0, 0.001, 0, 0],
        CharProcs={"/empty": pdf.make_stream(f"{box[2]} 0 {objects.spelled(box)} d1".encode())},
        Encoding={"/Differences": [0, *[pikepdf.Name("/empty")] * len(letters)]},
        FirstChar=0,
        LastChar=len(letters) - 1,
        Widths=[box[2]] * len(letters),
        ToUnicode=pdf.make_stream(to_unicode.encode()),
    )
    return pdf.make_indirect(font)
