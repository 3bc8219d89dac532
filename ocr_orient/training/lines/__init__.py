"""Training for the line classifier."""

from ocr_orient.training.lines.tuning import finetune

__all__ = ["finetune"]
