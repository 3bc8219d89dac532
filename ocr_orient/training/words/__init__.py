"""Training for the word reader."""
