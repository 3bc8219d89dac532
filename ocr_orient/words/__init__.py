"""Read a cropped word whichever way it lies."""

from ocr_orient.words.reader import Word, WordReader

__all__ = ["Word", "WordReader"]
