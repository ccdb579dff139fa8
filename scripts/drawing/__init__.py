"""Digits and other marks drawn by program, which supply the shapes that MNIST lacks."""
