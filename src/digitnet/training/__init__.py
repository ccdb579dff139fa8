"""Training: joins data, the network's cost, its curvature and an optimiser."""
