"""The network of exercise 4, in the lecture notes' notation. It knows no images and no files.

Letters for shapes: m examples, n inputs, K outputs. `X` is (m, 1 + n), each row an example with a
1 in front. Every later layer is held as (units, m), so that `z3 = Theta2 @ a2` reads as in the
notes, with one column for each example.
"""
