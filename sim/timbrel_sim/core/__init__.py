"""Benches for the exported AXI core, which the tests run."""
