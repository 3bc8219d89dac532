"""Each feature through each interface, small and large, beside its peer or its floor."""
