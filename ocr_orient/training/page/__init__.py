"""Training of the page models: the two members of the ensemble, and the resolver."""
