"""Gradient checks: of digitnet's own backpropagation, and of a student's."""
