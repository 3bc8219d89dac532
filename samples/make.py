"""Makes the samples and the README's picture: `python samples/make.py`. Needs the DejaVu fonts.

The pages are invented. Each is typeset, then turned, blurred and soiled as a scanner would.
"""

import io
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pikepdf
from PIL import Image, ImageDraw, ImageFont

from ocr_orient_adapters.documents import read_pages
from ocr_orient_adapters.pdf import fix_pdf

HERE = Path(__file__).parent
DPI = 200
A5_PX = (1166, 1654)
MARGIN_PX = 130

LETTER = """# ORCHARD GROWERS' SOCIETY
To all members, 14 October
The cider press will be open every Saturday until the end of November. Please bring your fruit \
washed and sorted, in sacks that one person can lift. Bruised apples are welcome, but mouldy \
ones spoil the juice for everybody.
Last year we pressed 18,400 kilograms in seven weeks. This autumn the crop is heavier, so we \
have borrowed a second mill and need four more volunteers for the early shift.
Bottles may be bought at cost from the store behind the barn. Labels are free. Members who \
still have crates from the spring sale are asked to return them by the first of the month.
With thanks for your patience,
The Secretary"""

GUIDE = """# Pruning young trees
A tree that is shaped well in its first five years needs little work afterwards. The aim is an \
open crown, through which light and air can reach every branch.
Prune in winter, on a dry day without frost. Begin by taking out whatever is dead, broken or \
crossing. Then step back and look at the whole tree before you make another cut.
Choose four or five strong limbs, evenly spaced around the trunk, and shorten each by a third. \
Cut just above a bud that points outwards, and slope the cut so that rain runs off it.
Never remove more than a quarter of the crown in one season. A tree that is cut too hard \
answers with a thicket of upright shoots, and bears no fruit on them for years.
Keep your tools sharp, and wipe the blades with spirit when you move from one tree to the next. \
Small wounds heal best when they are left bare."""

LEDGER = """# Harvest by variety
Weights are in kilograms, as entered at the gate.
Variety|Trees|Picked|Pressed
Early Crimson|42|1,260|840
Golden Russet|65|2,925|2,310
Mill Lane Pippin|38|1,482|1,105
Winter Queen|71|3,834|2,760
Yellow Bitter|120|6,480|6,215
Long Keeper|54|2,106|930
Old Meadow Pear|29|1,885|1,640
Sweet Coppin|47|2,773|2,600
Total|466|22,745|18,400
The difference between the last two columns was sold fresh or stored for the winter market."""

MINUTES = """# Minutes of the spring meeting
Thirty-one members were present. The minutes of the last meeting were read and approved.
1. The roof of the barn has been repaired, at slightly less than the estimate. The gutter on \
the north side still leaks and will be replaced in June.
2. Two hives have been placed in the lower field. Members are asked to keep dogs away from \
them, and not to mow until the clover has flowered.
3. The grafting course was full within a week. A second one will be held if at least ten \
people put their names on the list by the door.
4. It was agreed to plant a hedge of hazel and hawthorn along the road, to break the wind.
The meeting closed at half past nine."""

# Each page's text, font and clockwise angle.
SCAN = [
    (LETTER, "DejaVuSansMono", 3.4),
    (LEDGER, "DejaVuSans", 88.2),
    (GUIDE, "DejaVuSerif", 182.6),
    (MINUTES, "DejaVuSerif", 0),
]


def typeset(text: str, font: str) -> tuple[Image.Image, str]:
    """A clean page, and its text line by line. `#` marks the title, and `|` a table's cells."""
    page = Image.new("L", A5_PX, 255)
    draw, y, lines = ImageDraw.Draw(page), 150, []
    body, bold = ImageFont.truetype(f"{font}.ttf", 28), ImageFont.truetype(f"{font}-Bold.ttf", 46)
    right = page.width - MARGIN_PX
    for block in text.splitlines():
        if block.startswith("# "):
            lines.append(block[2:])
            draw.text((MARGIN_PX, y), lines[-1], 0, bold)
            draw.line((MARGIN_PX, y + 74, right, y + 74), 0, 3)
            y += 120
        elif "|" in block:
            lines.append(block.replace("|", " "))
            for x, cell in zip((MARGIN_PX, 620, 830, right), block.split("|"), strict=True):
                draw.text((x, y), cell, 0, body, "la" if x == MARGIN_PX else "ra")
            draw.line((MARGIN_PX, y + 54, right, y + 54), 90, 2)
            y += 78
        else:
            for line in textwrap.wrap(block, 53 if "Mono" in font else 60):
                lines.append(line)
                draw.text((MARGIN_PX, y), line, 0, body)
                y += 44
            y += 32
    return page, "\n".join(lines) + "\n"


def scanned(page: Image.Image, angle: float, seed: int) -> bytes:
    """The page as a JPEG from a scanner that it was fed into at this angle."""
    random, draw = np.random.default_rng(seed), ImageDraw.Draw(page)
    for y in (page.height // 2 - 315, page.height // 2 + 315):  # Punched holes.
        draw.ellipse((52, y - 22, 96, y + 22), 120)
    for x, y, size in random.uniform((90, 90, 1), (*np.subtract(page.size, 90), 3), (40, 3)):
        draw.ellipse((x, y, x + size, y + size), 110)
    draw.line((0, page.height // 2, page.width, page.height // 2 + 3), 232, 2)  # A fold.
    turn = round(angle / 90) * 90
    page = page.rotate(turn - angle, Image.Resampling.BICUBIC, fillcolor=255)
    ink = cv2.GaussianBlur(np.asarray(page.rotate(-turn, expand=True), np.float32), (0, 0), 0.7)
    light = cv2.resize(random.uniform(234, 244, (5, 4)), ink.shape[::-1], None, 0, 0, 2)
    pixels = 28 + ink / 255 * (light - 28) + random.normal(0, 2.5, ink.shape)
    file = io.BytesIO()
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    image.save(file, "JPEG", quality=55, optimize=True, dpi=(DPI, DPI))
    return file.getvalue()


def write_pdf(jpegs: list[bytes], path: Path) -> None:
    """One page for each JPEG."""
    pdf, name = pikepdf.new(), pikepdf.Name
    for jpeg in jpegs:
        width, height = Image.open(io.BytesIO(jpeg)).size
        image = pdf.make_stream(jpeg, Subtype=name.Image, Width=width, Height=height)
        image.Filter, image.ColorSpace, image.BitsPerComponent = name.DCTDecode, name.DeviceGray, 8
        size = (round(width * 72 / DPI, 2), round(height * 72 / DPI, 2))
        page = pdf.add_blank_page(page_size=size)
        page.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(Scan=image))
        page.Contents = pdf.make_stream(f"{size[0]} 0 0 {size[1]} 0 0 cm /Scan Do".encode())
    pdf.save(path, deterministic_id=True)


def before_and_after(source: Path) -> Image.Image:
    """The sample's pages above what `fix` makes of them."""
    picture = Image.new("L", (1500, 900), 255)
    draw, font = ImageDraw.Draw(picture), ImageFont.truetype("DejaVuSans-Bold.ttf", 26)
    with TemporaryDirectory() as folder:
        fix_pdf(source, fixed := Path(folder, "fixed.pdf"))
        for label, path, y in (("Before", source, 228), ("After", fixed, 672)):
            draw.text((16, y), label, 60, font, "lm")
            for x, (_, page) in zip((280, 645, 1010, 1330), read_pages(path, dpi=150), strict=True):
                page = page.convert("L").reduce(3)
                left, top = x - page.width // 2, y - page.height // 2
                draw.rectangle((left - 1, top - 1, left + page.width, top + page.height), 130)
                picture.paste(page, (left, top))
    return picture.point(lambda level: level | 7)  # Fewer shades make a smaller file.


def main() -> None:
    """Write each sample, with its text beside it. A form feed parts the pages of a text."""
    pages, texts = zip(*(typeset(text, font) for text, font, _ in SCAN), strict=True)
    write_pdf([scanned(page, SCAN[i][2], i) for i, page in enumerate(pages)], HERE / "scan.pdf")
    (HERE / "scan.txt").write_text("\f".join(texts))
    page, text = typeset(GUIDE, "DejaVuSerif")
    (HERE / "page.jpg").write_bytes(scanned(page, 274.5, seed=9))
    (HERE / "page.txt").write_text(text)
    before_and_after(HERE / "scan.pdf").save(HERE.parent / "docs/images/before-after.png")


if __name__ == "__main__":
    main()
