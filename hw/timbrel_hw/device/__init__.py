"""The pipeline as a device: serial link, flash loader, microphone and lights."""
