"""The C runtime, and what emits and builds it."""
