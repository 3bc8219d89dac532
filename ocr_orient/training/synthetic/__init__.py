"""Synthetic training data, rendered from the fonts and translations that Debian ships."""
