"""Users' own files: read their texts, and write their rows back with clusters and a report."""

from mist.files.grouping import count_by
from mist.files.reading import Table, TextFile, read_labelled, read_table, read_texts, read_vectors
from mist.files.report import render_report, write_report
from mist.files.writing import check_fits, write_clusters
