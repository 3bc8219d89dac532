"""Does correction help OCR on these pages? Error rates for us and for the alternatives."""
