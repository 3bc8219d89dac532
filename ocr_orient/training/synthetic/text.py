"""Words to render: running text from the system's gettext catalogues, numbers and codes."""

import gettext
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

from ocr_orient.training.synthetic import fonts
from ocr_orient.training.synthetic.fonts import Font, script_of

LOCALES = Path("/usr/share/locale")
BYTES_A_LANGUAGE = 500_000

RIGHT_TO_LEFT = {"Arab", "Hebr", "Syrc", "Thaa", "Nkoo", "Adlm"}
UNSPACED = {"Hani", "Hira", "Thai", "Khmr", "Laoo", "Mymr", "Tibt"}
# Every other script that has a font shares `_RARE_SHARE`. Hira stands for Japanese.
_SHARES: dict[str, float] = {"Latn": 36, "Hani": 9, "Hira": 6, "Cyrl": 5, "Arab": 5}
_SHARES |= {"Deva": 3, "Hang": 3}
_SHARES |= {"Hebr": 3, "Grek": 2, "Thai": 2, "Taml": 1.5, "Beng": 1.5, "Knda": 1.5, "Telu": 1.5}
_SHARES |= dict.fromkeys(["Mlym", "Gujr", "Guru", "Orya", "Sinh", "Khmr", "Mymr", "Laoo"], 1)
_SHARES |= dict.fromkeys(["Geor", "Armn", "Ethi", "Tibt"], 1)
_RARE_SHARE = 6
MAJOR_SCRIPTS = tuple(_SHARES)

_MARKUP = re.compile(r"%\S+|<[^>]*>|[_&\\]|--\S+")
_NUMBERS = (
    "#", "##", "###", "####", "#.#", "#.##", "##.##", "###.##", "#,###", "##,###.##", "##,##",
    "-#.###", "(###)", "$##.##", "##%", "##/##/20##", "20##-##-##", "##:##", "#########",
    "###-####", "@@-####", "@#@##", "0.###", "19##",
)  # fmt: skip


def pick_script(rng: Random, *, held_out: bool = False, evenly: bool = False) -> str:
    """A script that has a font, the widely used ones more often; `evenly`, only a little more."""
    scripts = list(fonts.families(held_out))
    rare = _RARE_SHARE / max(1, len(set(scripts) - set(_SHARES)))
    shares = {script: share**0.5 for script, share in _SHARES.items()} if evenly else _SHARES
    rare /= 3 if evenly else 1
    return rng.choices(scripts, [shares.get(script, rare) for script in scripts])[0]


def words(rng: Random, script: str, font: Font, *, held_out: bool = False) -> Iterator[str]:
    """Endless running text in one language, using only characters that the font has.

    A script with no translations gets random letters. Held-out sentences are never trained on.
    """
    choices = languages(held_out).get(script)
    sentences = None
    if choices:
        sentences = choices[0] if script == "Latn" and rng.random() < 0.3 else rng.choice(choices)
    misses = 0
    while True:
        if sentences is None or misses > 50:
            yield "".join(rng.choices(_letters(font, script), k=rng.randint(2, 8)))
            continue
        for word in rng.choice(sentences).split():
            fits = font.characters.issuperset(word)
            misses = 0 if fits else misses + 1
            if fits:
                yield from (word[i : i + 16] for i in range(0, len(word), 16))


def number(rng: Random) -> str:
    """An amount, date, time or code, as tables and receipts have them."""
    kinds = {"#": "0123456789", "@": "ABCDEFGHJKLMNPRSTUVWXYZ"}
    return "".join(rng.choice(kinds.get(mark, mark)) for mark in rng.choice(_NUMBERS))


@cache
def languages(held_out: bool = False) -> dict[str, list[list[str]]]:
    """For each script, each language's sentences. English is the first of the Latin ones."""
    english: set[str] = set()
    found: dict[str, list[list[str]]] = defaultdict(list)
    for folder in sorted(LOCALES.glob("*/LC_MESSAGES")):
        messages = {key: text for path in catalogues(folder) for key, text in _read(path).items()}
        english.update(messages)
        sentences = _sentences(set(messages.values()), held_out)
        letters = Counter(script_of(c) for s in sentences[::5] for c in s if c.isalpha())
        if len(sentences) >= 20 and letters:
            # Translations quote many Latin names, and Japanese is mostly Han by count.
            letters["Latn"] //= 4
            letters["Hira"] *= 20
            found[letters.most_common(1)[0][0]].append(sentences)
    if english:
        found["Latn"].insert(0, _sentences(english, held_out))
    return dict(found)


def catalogues(folder: Path) -> Iterator[Path]:
    """The catalogues to read for one language; the lists of place names come last."""
    budget = BYTES_A_LANGUAGE
    for path in sorted(folder.glob("*.mo"), key=lambda p: (p.name.startswith("iso"), p.name)):
        if budget > 0:
            budget -= path.stat().st_size
            yield path


def _read(path: Path) -> dict[str, str]:
    try:
        with path.open("rb") as file:
            catalogue = vars(gettext.GNUTranslations(file))["_catalog"]
    except (OSError, ValueError, IndexError):  # A few have a header that Python rejects.
        return {}
    return {key: text for key, text in catalogue.items() if key and isinstance(key, str)}


def _sentences(texts: set[str], held_out: bool) -> list[str]:
    kept = (text for text in texts if (zlib.crc32(text.encode()) % 5 == 0) == held_out)
    cleaned = (" ".join(_MARKUP.sub("", text).split()) for text in kept)
    return sorted(text for text in cleaned if len(text) > 3)


@cache
def _letters(font: Font, script: str) -> list[str]:
    letters = sorted(c for c in font.characters if c.isalpha() and script_of(c) == script)
    return [c for c in letters if not c.isupper()][:60] or letters
