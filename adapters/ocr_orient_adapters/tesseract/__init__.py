"""Tesseract: pytesseract's calls on corrected pages, and orientation detection without it."""

from ocr_orient_adapters.tesseract.adapter import TesseractAdapter, image_to_osd

__all__ = ["TesseractAdapter", "image_to_osd"]
