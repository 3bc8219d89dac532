"""Flatten curved and photographed pages. Imported only by `Orienter(dewarp=True)`."""
