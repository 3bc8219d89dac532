"""Our correction in place of the page orientation step of a PaddleOCR pipeline.

PaddleOCR has no public seam for that, so this file holds all that we know of its insides.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.metadata import version
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ocr_orient import Correction, Detection, Orienter
from ocr_orient.errors import EngineError
from ocr_orient.lines import LineClassifier
from ocr_orient.orienter import default_orienter
from ocr_orient_adapters.engine import MIN_OCR_SKEW_DEG, in_source
from ocr_orient_adapters.extras import require
from ocr_orient_adapters.paddle.lines import hook_lines

Engine = TypeVar("Engine")
Result = Mapping[str, Any]

KEY = "ocr_orient"


def attach(
    ocr: Engine, orienter: Orienter | None = None, lines: LineClassifier | None = None
) -> Engine:
    """Make a `PaddleOCR` or `PPStructureV3` correct every page first, and return it.

    `predict` and its results work as before, with boxes in the corrected page. `detection`,
    `source_boxes` and `to_source` take one of those results. Only
    `predict(..., use_doc_orientation_classify=False)` skips the correction. `lines` (by default,
    the shipped classifier) turns single lines, unless `use_textline_orientation=False`.

    Raises:
        EngineError: This is another kind of object, or a version with other insides.
    """
    for pipeline in _pipelines(ocr):
        if not isinstance(getattr(pipeline, "doc_preprocessor_pipeline", None), _PageStep):
            own = pipeline.doc_preprocessor_pipeline if pipeline.use_doc_preprocessor else None
            pipeline.doc_preprocessor_pipeline = _PageStep(own)
            pipeline.use_doc_preprocessor = True
            pipeline.predict = _through_page_step(pipeline.predict)
        pipeline.doc_preprocessor_pipeline.orienter = orienter or default_orienter()
        hook_lines(pipeline, lines or LineClassifier())
    return ocr


def detection(result: Result) -> Detection:
    """The angle, confidence and status of the page behind one result of `predict`."""
    return _correction(result).detection


def to_source(result: Result, points: ArrayLike) -> np.ndarray:
    """Where a result's (x, y) points lie in the image that PaddleOCR was given or rendered.

    Raises:
        EngineError: PaddleOCR unwarped the page, which it cannot map back.
    """
    transform = _correction(result).transform
    if result["doc_preprocessor_res"]["model_settings"]["use_doc_unwarping"]:
        raise EngineError(
            "PaddleOCR unwarped this page and keeps no map back to the original; pass "
            "use_doc_unwarping=False, or let Orienter(dewarp=True) flatten it"
        )
    return in_source(transform, points)


def source_boxes(result: Result) -> np.ndarray:
    """The corners of each of a result's `rec_texts` in the original image, N x 4 x 2."""
    boxes = result.get("overall_ocr_res", result)["rec_polys"]
    return to_source(result, np.reshape(boxes, (-1, 4, 2)))


class _PageStep:
    """Stands in for PaddleX's page preprocessor, and hands on to it for unwarping."""

    orienter: Orienter

    def __init__(self, own: Any) -> None:
        self.own = own
        results = require("paddlex.inference.pipelines.doc_preprocessor.result", "paddleocr")
        self._result = results.DocPreprocessorResult

    def __call__(
        self,
        pages: Iterable[np.ndarray],
        use_doc_orientation_classify: bool | None = None,
        use_doc_unwarping: bool | None = None,
    ) -> Iterator[Result]:
        can_unwarp = self.own is not None and self.own.use_doc_unwarping
        if use_doc_unwarping and not can_unwarp:
            raise EngineError("to unwarp pages, build the PaddleOCR with use_doc_unwarping=True")
        unwarp = can_unwarp and use_doc_unwarping is not False
        if use_doc_orientation_classify is False:
            return self._unwarped(list(pages))
        return (self._corrected(page, unwarp) for page in pages)

    def _corrected(self, page: np.ndarray, unwarp: bool) -> Result:
        fixed = self.orienter.correct(page, min_skew_deg=MIN_OCR_SKEW_DEG)
        output = next(self._unwarped([fixed.image]))["output_img"] if unwarp else fixed.image
        settings = {"use_doc_orientation_classify": True, "use_doc_unwarping": unwarp}
        return self._result(
            {
                "input_path": None,
                "page_index": None,
                "input_img": page,
                "rot_img": fixed.image,
                "output_img": output,
                "angle": fixed.transform.angle,
                "model_settings": settings,
                KEY: fixed,
            }
        )

    def _unwarped(self, pages: list[np.ndarray]) -> Iterator[Result]:
        return iter(self.own(pages, use_doc_orientation_classify=False, use_doc_unwarping=True))


def _through_page_step(predict: Callable[..., Iterable[Result]]) -> Callable[..., Iterator[Result]]:
    def wrapped(pages: Any, **options: Any) -> Iterator[Result]:
        # Unless this is True, `use_doc_unwarping=False` alone makes PaddleX skip the step.
        wanted = options.get("use_doc_orientation_classify") is not False
        for result in predict(pages, **options | {"use_doc_orientation_classify": wanted}):
            if wanted and "error" not in result and KEY not in _page_step(result):
                raise _unsupported("this PaddleOCR did not run our correction")
            yield result

    return wrapped


def _pipelines(ocr: Any) -> list[Any]:
    """The inner pipelines that do the work, one a device."""
    require("paddleocr")
    outer = getattr(getattr(ocr, "paddlex_pipeline", None), "__dict__", {})
    inner = outer.get("_pipelines") or [outer.get("_pipeline")]
    if not version("paddleocr").startswith("3."):
        raise _unsupported("attach needs PaddleOCR 3")
    if not all(hasattr(pipeline, "use_doc_preprocessor") for pipeline in inner):
        raise _unsupported(f"cannot attach to this {type(ocr).__name__}")
    return inner


def _page_step(result: Result) -> Result:
    return result.get("doc_preprocessor_res") or {}


def _correction(result: Result) -> Correction:
    if not isinstance(result, Mapping) or KEY not in _page_step(result):
        raise EngineError("expected one item of predict()'s list, from a PaddleOCR after attach()")
    return _page_step(result)[KEY]


def _unsupported(problem: str) -> EngineError:
    return EngineError(
        f"{problem} (paddleocr {version('paddleocr')}); PaddleOCR and PPStructureV3 are known to "
        'work after: pip install "paddleocr==3.8.*"'
    )
