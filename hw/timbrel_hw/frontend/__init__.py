"""From samples to frames. Each module mirrors the one of its name in `timbrel.frontend`."""
