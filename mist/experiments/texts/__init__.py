"""The runs of MIST, its rivals and our recipe on texts."""
