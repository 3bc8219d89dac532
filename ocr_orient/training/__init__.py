"""Networks, data and the training loop. Needs torch; nothing at inference imports it."""
