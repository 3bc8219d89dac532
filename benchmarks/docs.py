"""The stored results, and the docs' tables that are made from them."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks/results"


def stored(name):
    """A benchmark's results, or nothing before its first run."""
    path = RESULTS / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def store(name, parts):
    """Replace these parts of a benchmark's results."""
    text = json.dumps(stored(name) | parts, indent=1)
    (RESULTS / f"{name}.json").write_text(text + "\n")


def write_table(page, name, header, rows):
    """Replace the table under the comment `<!-- name -->` on a page of the docs."""
    lines = (header, ["---"] * len(header), *rows)
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    path = ROOT / "docs" / page
    text, found = re.subn(rf"(?<=<!-- {name} -->\n)(\|.*\n)*", table, path.read_text("utf-8"))
    assert found, f"{page} has no table named {name}"
    path.write_text(text, "utf-8")
