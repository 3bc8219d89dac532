"""Angles for unlabelled pages, from signals that owe nothing to the model being tuned."""
