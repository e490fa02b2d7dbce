"""Measurements of speed, scale and listening. `python -m timbrel_tools.bench` runs them."""
