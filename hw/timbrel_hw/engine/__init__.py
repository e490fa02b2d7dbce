"""The engine, which runs a model's operations from its weight image."""
