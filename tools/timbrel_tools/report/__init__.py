"""The report of `timbrel compare`, and what a model costs on a device."""
