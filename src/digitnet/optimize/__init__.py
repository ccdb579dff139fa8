"""Minimisers of a function of one flat vector. They know nothing of networks."""
