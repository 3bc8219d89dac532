"""The page pipeline, one file a stage; `cascade` joins them."""
