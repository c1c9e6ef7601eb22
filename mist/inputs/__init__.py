"""Texts, vectors and pretrained models, as users bring them to an estimator."""
