"""What the notebooks show: tables, plots and computed sentences."""

MARK = "# A solution"  # a solution's first line, by which it is known: a kernel sees no tags
