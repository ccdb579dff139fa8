"""Work on pixels: arrays in, arrays out."""
