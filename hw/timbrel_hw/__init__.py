"""The gateware: units, the pipeline, and boards."""
