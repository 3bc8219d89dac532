"""The docs' table and plots, made from the stored results."""

import json
import re
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.pages import peers

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "benchmarks/results/pages.json"
PAGE = ROOT / "docs/accuracy.md"
COMPARED = (peers.OURS_TURNS, peers.OURS, peers.LCNET, peers.OSD, peers.CHAIN)


def results():
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}


def draw():
    stored, text = results(), PAGE.read_text()
    for name, rows in (("peers", _peers(stored)), ("ablation", _ablation(stored))):
        rows.insert(1, ["---"] * len(rows[0]))
        table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        text = re.sub(rf"(?<=<!-- {name} -->\n)(\|.*\n)*", table, text)
    PAGE.write_text(text)
    _against_time(stored).savefig(ROOT / "docs/images/accuracy-time.png", dpi=90)
    _calibration(stored["calibration"]).savefig(ROOT / "docs/images/calibration.png", dpi=90)


def _percent(entry):
    return f"{100 * entry['mean']:.1f}%"


def _peers(stored):
    times, wrong = stored["speed"]["ms"], stored["all_methods"]
    header = ["Method", "Wrong, quarter turns", "Wrong, any angle", *(f"ms, {c}" for c in times)]
    return [header] + [
        [method, _percent(wrong["quarter"][method]), _percent(wrong["any"][method])]
        + [f"{case[method]:.{2 if case[method] < 20 else 0}f}" for case in times.values()]
        for method in COMPARED
    ]


def _ablation(stored):
    header = ["Stages", "Pages wrong", "Scenes wrong", "Error on exact pages", "ms a page"]
    return [header] + [
        [
            stage[2:].capitalize(),
            _percent(found["pages wrong"]),
            _percent(found["scene_text wrong"]),
            f"{found['exact error']['mean']:.3f}°",
            f"{found['pages ms']['mean']:.1f}",
        ]
        for stage, found in stored["ablation"].items()
    ]


def _against_time(stored):
    figure = Figure((10, 3.8), layout="constrained")
    titles = {"quarter": "Pages at quarter turns", "any": "Pages at any angle"}
    for axes, (name, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for method in COMPARED:
            wrong = stored["all_methods"][name][method]
            bars = [[100 * (wrong["mean"] - wrong["low"])], [100 * (wrong["high"] - wrong["mean"])]]
            time = stored["speed"]["ms"]["corpus, colour"][method]
            axes.errorbar(time, 100 - 100 * wrong["mean"], bars[::-1], fmt="o", label=method)
        axes.set(title=title, xscale="log", xlabel="ms a page", ylabel="% within 15°")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    return figure


def _calibration(found):
    figure = Figure((9, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot([0, 1], [0, 1], ":", color="gray")
    left.plot(
        *zip(*((b["confidence"], b["right"]) for b in found["reliability"]), strict=True), "o-"
    )
    left.set(title="Reliability", xlabel="confidence", ylabel="share right")
    right.plot(*zip(*((p["coverage"], p["risk"]) for p in found["risk"]), strict=True), "o-")
    right.set(title="Risk against coverage", xlabel="share acted on", ylabel="share of those wrong")
    return figure
