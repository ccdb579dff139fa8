"""Named arrays become a `Dataset` of upright images and digits 0 to 9."""
