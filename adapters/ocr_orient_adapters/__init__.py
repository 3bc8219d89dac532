"""File formats, OCR engines and the command line, on top of `ocr_orient`."""
