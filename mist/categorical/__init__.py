"""Clustering of tables by codes, numbers and word vectors, after Juneja et al. (2017)."""

from mist.categorical.datasets import load_flags, load_zoo
from mist.categorical.estimator import ContextAwareClustering
from mist.categorical.glove import find_glove, read_glove
from mist.categorical.notes import NoVectorWarning
