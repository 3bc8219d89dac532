"""PaddleOCR: `attach` hooks an engine that you already use, and `PaddleAdapter` wraps one."""

from ocr_orient_adapters.paddle.adapter import PaddleAdapter
from ocr_orient_adapters.paddle.hook import attach, detection, source_boxes, to_source

__all__ = ["PaddleAdapter", "attach", "detection", "source_boxes", "to_source"]
