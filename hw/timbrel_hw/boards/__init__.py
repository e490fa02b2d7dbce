"""From a model to a bitstream for a board."""
