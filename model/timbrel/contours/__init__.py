"""What the `default` recipe measures in each frame, and the models that learn from it."""
