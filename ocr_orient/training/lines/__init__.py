"""Training for the line classifier."""
