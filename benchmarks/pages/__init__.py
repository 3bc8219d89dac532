"""The page pipeline beside its peers, on the same views and one thread."""
