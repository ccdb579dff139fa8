"""The two forms that a model takes on disk."""
