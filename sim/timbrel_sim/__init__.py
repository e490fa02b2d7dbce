"""Simulating the emitted Verilog against the golden model."""
