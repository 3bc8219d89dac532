"""A comparison's JSON form as tables and as a plot."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ocr_orient.errors import UsageError
from ocr_orient_adapters import storage
from ocr_orient_adapters.comparison.methods import TITLES
from ocr_orient_adapters.extras import require

PLOT_FORMATS = ("png", "svg", "pdf")


def page_rows(result: Mapping[str, Any]) -> Iterator[list[str]]:
    """A header, then each page's CER, WER and seconds by method."""
    yield ["CER % / WER % / seconds", "page", "added", *(TITLES[m] for m in result["total"])]
    for page in result["pages"]:
        cells = [
            f"{_number(m['cer']):>5} / {_number(m['wer']):>5} / {m['seconds']:4.1f}"
            for m in page["methods"].values()
        ]
        yield [page["file"], str(page["page"] or "all"), f"{page['added_angle']:g}°", *cells]


def total_rows(result: Mapping[str, Any]) -> Iterator[list[str]]:
    """A header, then each method's totals with their 95% intervals."""
    yield ["Total (95% interval)", "CER %", "WER %", "CER minus ours", "seconds"]
    for method, rates in result["total"].items():
        gap = _with_interval(rates, "cer_minus_ours") if method != "ours" else ""
        cer, wer = _with_interval(rates, "cer"), _with_interval(rates, "wer")
        yield [TITLES[method], cer, wer, gap, f"{rates['seconds']:.1f}"]


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows as text: the first column to the left, the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "   ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows
    )


def check_plot(path: Path) -> None:
    """Refuse, before the work, a plot that cannot be made."""
    if path.suffix[1:].lower() not in PLOT_FORMATS:
        raise UsageError(f"{path}: a plot's name ends in .png, .svg or .pdf")
    require("matplotlib")


def plot(result: Mapping[str, Any], title: str, path: Path) -> None:
    """Bars of each method's CER, WER and time."""
    figure = require("matplotlib.figure").Figure(figsize=(10, 2.8), layout="constrained")
    totals = result["total"]
    colours = ["#1d5fd1" if method == "ours" else "#a8adb5" for method in totals]
    names = {"cer": "Character error rate, %", "wer": "Word error rate, %", "seconds": "Seconds"}
    for axes, (key, name) in zip(figure.subplots(1, 3, sharey=True), names.items(), strict=True):
        axes.barh([TITLES[m] for m in totals], [r[key] for r in totals.values()], color=colours)
        for row, rates in enumerate(totals.values()):
            low, high = rates.get(f"{key}_interval") or (rates[key], rates[key])
            axes.hlines(row, low, high, color="black")
            axes.text(high, row, f" {rates[key]:.1f}", va="center")
        axes.set(xlabel=name, ylim=(len(totals) - 0.5, -0.5), xmargin=0.15)
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(title)
    with storage.atomic(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=120)


def _with_interval(rates: Mapping[str, Any], key: str) -> str:
    interval = rates[f"{key}_interval"]
    return _number(rates[key]) + (" ({:.1f} to {:.1f})".format(*interval) if interval else "")


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"
