"""Train the network of Andrew Ng's exercise 4, and read handwritten digits with it."""

__version__ = "0.1.0"
