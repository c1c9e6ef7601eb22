"""The forward pass with no padding, and the augmenter that is built on it."""
