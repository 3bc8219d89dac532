"""PaddleOCR behind the protocol that all adapters share."""

from typing import Any

import numpy as np

from ocr_orient import Orienter
from ocr_orient.errors import EngineError
from ocr_orient_adapters.engine import Adapter, Page, TextLine, bgr
from ocr_orient_adapters.extras import require

PLAIN = {
    "use_doc_orientation_classify": False,
    "use_doc_unwarping": False,
    "use_textline_orientation": False,
}


class PaddleAdapter(Adapter):
    """Corrects pages and reads them with PaddleOCR. Arrays are BGR.

    Args:
        ocr: A `PaddleOCR`. Its own page orientation and unwarping are not used.
        orienter: Corrects the pages.
        **options: Without `ocr`, keywords to build one, such as `lang="fr"`.

    Raises:
        MissingExtraError: PaddleOCR is not installed.
        EngineError: It could not be built.
    """

    noise_confidence = 0.8

    def __init__(self, ocr: Any = None, orienter: Orienter | None = None, **options: Any) -> None:
        super().__init__(orienter)
        self.ocr = _build(PLAIN | options) if ocr is None else ocr

    def read(self, image: Page) -> list[TextLine]:
        """Read a page as it lies."""
        (result,) = self.ocr.predict(
            bgr(image), use_doc_orientation_classify=False, use_doc_unwarping=False
        )
        found = zip(result["rec_texts"], result["rec_scores"], result["rec_polys"], strict=True)
        return [TextLine(text, float(score), np.array(box, float)) for text, score, box in found]

    @property
    def has_own_model(self) -> bool:
        """Whether this PaddleOCR was built with its page classifier."""
        step = getattr(self.ocr.paddlex_pipeline, "doc_preprocessor_pipeline", None)
        return getattr(step, "use_doc_orientation_classify", False)

    def own_turn(self, image: Page) -> int:
        """The quarter turn by PaddleOCR's own classifier."""
        (result,) = self.ocr.paddlex_pipeline.doc_preprocessor_pipeline(
            [bgr(image)], use_doc_orientation_classify=True, use_doc_unwarping=False
        )
        return int(result["angle"])


def _build(options: dict[str, Any]) -> Any:
    paddleocr = require("paddleocr")
    if (options.get("engine") or "paddle").startswith("paddle"):
        require("paddle", "paddlepaddle")
    try:
        return paddleocr.PaddleOCR(**options)
    except Exception as error:  # It raises a bare Exception when no model host answers.
        raise EngineError(f"PaddleOCR could not start: {error}") from error
