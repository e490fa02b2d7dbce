"""The docs' results page, and the experiments behind it: `python -m timbrel_tools.results`."""
