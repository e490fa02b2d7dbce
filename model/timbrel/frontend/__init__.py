"""From 24-bit samples to frames: `fixed` is the golden model and `reference` the float one."""
