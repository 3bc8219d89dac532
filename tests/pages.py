"""Pages with known text at known angles, for tests. They need no font beyond Pillow's own."""

import random
import textwrap
from functools import cache

from PIL import Image, ImageDraw, ImageFont

TITLE = "Report of the Harbour Committee"
PARAGRAPHS = (
    "The committee met on the first Monday of March to consider the state of the north pier. "
    "Winter storms had lifted forty planks, and the lamp at its end had been dark since January. "
    "The engineer thought that the piles were sound, but asked for a diver to look at them.",
    "Traffic grew for the third year in a row. In all, 1,284 vessels paid dues, against 1,150 in "
    "the year before. Timber and grain made up most of the cargo, while the trade in coal fell "
    "by a quarter. The ferry carried more people in August than in any month on record.",
    "Several owners of small boats complained about the mud in the inner basin. At low water they "
    "cannot reach their moorings, and two keels were damaged during the autumn. It was agreed "
    "to hire a dredger for six weeks, provided that the price does not exceed the estimate.",
    "The treasurer presented the accounts, which show a modest surplus. Rents from the warehouses "
    "were paid in full. Spending on ropes, paint and fuel was higher than planned, chiefly "
    "because the pilot launch needed a new engine just before the busy season began.",
    "A letter from the school asked whether pupils might visit the lighthouse in spring. The "
    "keeper has no objection, so long as each group is small and comes with a teacher. Members "
    "welcomed the idea and offered to pay for a printed guide with maps and drawings.",
    "Finally, the chair thanked the staff for their quick work on the night of the great flood. "
    "Nobody was hurt, and the gates held. The next meeting will take place in June, when the "
    "plans for a covered fish market should be ready for everyone to examine.",
)
A4_INCHES = (8.27, 11.69)


def page_text(seed: int = 0, paragraphs: int = 6) -> str:
    """What `text_page` prints, line by line. The seed orders the paragraphs."""
    chosen = random.Random(seed).sample(PARAGRAPHS, paragraphs)
    return "\n\n".join([TITLE, *(textwrap.fill(paragraph, 76) for paragraph in chosen)])


def text_page(angle: float = 0, *, dpi: int = 150, seed: int = 0, paragraphs: int = 6):
    """A gray A4 page of 12 point type, turned clockwise by `angle` on a canvas that holds it."""
    page = _upright(dpi, seed, paragraphs)
    page = page.rotate(-angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    page.info["dpi"] = (dpi, dpi)
    return page


@cache
def _upright(dpi, seed, paragraphs):
    page = Image.new("L", [round(side * dpi) for side in A4_INCHES], 255)
    draw = ImageDraw.Draw(page)
    title, _, body = page_text(seed, paragraphs).partition("\n\n")
    draw.text((dpi, dpi), title, 0, ImageFont.load_default(dpi * 20 / 72))
    font = ImageFont.load_default(dpi * 12 / 72)
    draw.multiline_text((dpi, 1.7 * dpi), body, 0, font, spacing=dpi * 7 / 72)
    return page
