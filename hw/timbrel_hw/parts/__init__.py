"""Small components that several units are built from."""
