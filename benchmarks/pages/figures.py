"""The docs' plots, made from the stored results."""

from matplotlib.figure import Figure

from benchmarks.docs import ROOT
from benchmarks.pages.peers import COMPARED


def draw(stored):
    _against_time(stored).savefig(ROOT / "docs/images/accuracy-time.png", dpi=90)
    _calibration(stored["calibration"]).savefig(ROOT / "docs/images/calibration.png", dpi=90)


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
