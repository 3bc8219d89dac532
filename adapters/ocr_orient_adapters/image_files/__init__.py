"""Image files, rewritten in their own format with their own metadata."""

PNG_EFFORT = 4  # Of zlib's 9. On scans, its usual 6 takes twice as long to save a few percent.
