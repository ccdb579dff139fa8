"""Results as figures. Needs the `plot` extra."""
