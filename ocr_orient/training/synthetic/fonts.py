"""The installed fonts, by the scripts that they can set. The two text files here list ours."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from random import Random

from fontTools import unicodedata
from fontTools.ttLib import TTFont
from PIL import ImageFont

from ocr_orient.errors import MissingExtraError

FOLDER = Path("/usr/share/fonts")
PACKAGES = Path(__file__).with_name("debian-packages.txt")

# Between them these set every major script, so each has fonts that training never sees.
# Naming them keeps the evaluation sets the same when training gains fonts.
_HELD_OUT = re.compile(
    r"Free(Mono|Sans|Serif)|Lohit|WenQuanYi|IPA|NanumMyeongjo|Padauk|Khmer OS|Phetsarath"
    r"|Courier Prime|Graph|Inconsolata|Junkyard|Jura|League Spartan|Nakula|Ouhod|P052|Purisa"
    r"|Tarablus|Tomson|Universalis|femkeklaver|Beteckna$"
)
_NOT_TEXT = re.compile(
    r"Symbol|D050000L|Math|Music|Initials|Keyboard|Icons|Arrows|Emoji|SignWr|Unifont Sample"
)
_ENOUGH_LETTERS = {"Latn": 52, "Cyrl": 64, "Grek": 48, "Hani": 3000, "Hang": 2000, "Hira": 80}

script_of = cache(unicodedata.script)


@dataclass(frozen=True, eq=False)
class Font:
    """A font file, the characters that it has, and the ISO 15924 scripts that they cover."""

    path: Path
    family: str
    characters: frozenset[str]
    scripts: frozenset[str]

    @property
    def held_out(self) -> bool:
        """Whether the family is kept from training, for the rendered evaluation sets."""
        return bool(_HELD_OUT.match(self.family))

    def at(self, size_px: int) -> ImageFont.FreeTypeFont:
        """The font for Pillow to draw with."""
        return _open(self.path, size_px)


@cache
def families(held_out: bool = False) -> dict[str, list[list[Font]]]:
    """For each script, its font families. Call it before forking workers: it takes seconds."""
    found: dict[str, dict[str, list[Font]]] = defaultdict(lambda: defaultdict(list))
    for font in _installed():
        if font.held_out == held_out:
            for script in sorted(font.scripts):
                found[script][font.family].append(font)
    if "Latn" not in found:
        raise MissingExtraError(f"no fonts to render with; run: xargs apt-get install < {PACKAGES}")
    return {script: list(by_name.values()) for script, by_name in sorted(found.items())}


def pick(rng: Random, script: str, *, held_out: bool = False) -> Font:
    """A font for a script, each family as likely as any other."""
    return rng.choice(rng.choice(families(held_out)[script]))


@cache
def _installed() -> list[Font]:
    fonts = []
    for path in sorted(FOLDER.rglob("*.[ot]t[fc]")):
        with TTFont(path, fontNumber=0, lazy=True) as file:
            family = file["name"].getBestFamilyName() or path.stem
            characters = frozenset(map(chr, file.getBestCmap() or ()))
        letters = Counter(script_of(c) for c in characters if c.isalpha())
        scripts = {s for s, count in letters.items() if count >= _ENOUGH_LETTERS.get(s, 18)}
        if family.startswith("Noto") and len(characters) < 2000 and len(scripts) > 1:
            scripts.discard("Latn")  # Each script's Noto font repeats the same Latin letters.
        if "Hani" not in scripts:
            scripts.discard("Hira")  # Kana alone cannot set Japanese.
        if not _NOT_TEXT.search(family):
            fonts.append(Font(path, family, characters, frozenset(scripts - {"Zyyy", "Zinh"})))
    return fonts


@lru_cache(maxsize=256)
def _open(path: Path, size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size_px)
