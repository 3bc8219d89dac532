"""Image files, rewritten in their own format with their own metadata."""
