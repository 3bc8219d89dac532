"""Reading every sample by every method, and scoring the readings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ocr_orient import images
from ocr_orient.angles import skew, turn
from ocr_orient_adapters.comparison.methods import Bench, turned
from ocr_orient_adapters.comparison.samples import Sample
from ocr_orient_adapters.comparison.scores import Trial, count_edits, summary
from ocr_orient_adapters.labelling.labeller import Labeller
from ocr_orient_adapters.workers import in_threads

FORMAT = 1

Readings = dict[str, tuple[str, float]]


@dataclass
class Comparison:
    """Collects trials.

    Attributes:
        angles: Clockwise angles to add to each page, which must be upright. With none, the pages
            are read as they are.
        truths: How many pages had each kind of truth.
        not_upright: Pages that should have been upright, and that we find turned.
    """

    bench: Bench
    angles: Sequence[float] = ()
    trials: list[Trial] = field(default_factory=list)
    truths: Counter[str] = field(default_factory=Counter)
    not_upright: list[str] = field(default_factory=list)

    @property
    def methods(self) -> list[str]:
        """The names of what is compared."""
        return ["none", *self.bench.rivals, "ours", *(["known"] if self.angles else [])]

    def add(self, samples: Iterable[Sample], jobs: int = 1) -> None:
        """Read and score pages. Those that share one truth are scored together."""
        truths, read = {}, defaultdict(list)
        for sample, (truth, views) in in_threads(self._read, samples, jobs):
            self.truths[sample.truth_from] += 1
            for angle, readings in views.items():
                truths[sample.file, sample.page, angle] = truth
                read[sample.file, sample.page, angle].append(readings)
        for key, pages in read.items():
            texts = {m: "\n".join(page[m][0] for page in pages) for m in self.methods}
            edits = {method: count_edits(truths[key], text) for method, text in texts.items()}
            seconds = {m: sum(page[m][1] for page in pages) for m in self.methods}
            self.trials.append(Trial(*key, edits, seconds))

    def to_json(self) -> dict[str, Any]:
        """The totals and each page, with rates in percent."""
        pages = [
            {
                "file": trial.file,
                "page": trial.page,
                "added_angle": trial.angle,
                "methods": {
                    method: asdict(edits)
                    | {
                        "cer": _percent(edits.character_edits, edits.characters),
                        "wer": _percent(edits.word_edits, edits.words),
                        "seconds": round(trial.seconds[method], 3),
                    }
                    for method, edits in trial.edits.items()
                },
            }
            for trial in self.trials
        ]
        about = {"format": FORMAT, "truth": dict(self.truths), "notes": self._notes()}
        return about | {"total": summary(self.trials, "ours"), "pages": pages}

    def _notes(self) -> list[str]:
        notes = [
            f"--angles needs upright pages, and {file!r} seems to have a turned one."
            for file in dict.fromkeys(self.not_upright)
        ]
        if self.truths["engine"]:
            notes.append(
                f"No true text for {self.truths['engine']} of {self.truths.total()} pages: they "
                "are scored against the engine's own reading of the upright page."
            )
        return notes

    def _read(self, sample: Sample) -> tuple[str, dict[float, Readings]]:
        truth = sample.truth if sample.truth_from != "engine" else self._upright_reading(sample)
        if self.angles:
            found = self.bench.adapter.orienter.detect(sample.image)
            if found.correction_ccw_deg and found.turn:
                self.not_upright.append(sample.file)
        angles = self.angles or [0.0]
        return truth, {a: self.bench.readings(sample.image, a, self.methods) for a in angles}

    def _upright_reading(self, sample: Sample) -> str:
        if self.angles:
            return self.bench.read(sample.image)[0]
        # Which way is up must come from none of the methods that are being compared.
        fused = Labeller(self.bench.adapter)(images.pixels(sample.image)).fused
        angle = fused.angle if fused else 0
        level = abs(skew(angle)) < 0.5
        return self.bench.read(turned(sample.image, turn(angle) if level else angle))[0]


def _percent(edits: int, length: int) -> float | None:
    return round(100 * edits / length, 2) if length else None
