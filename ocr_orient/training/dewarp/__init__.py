"""Training for the dewarping networks: `python -m ocr_orient.training.dewarp --help`."""
