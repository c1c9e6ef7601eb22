"""Runs, their records, and the sweep that fills the book. The method never imports this."""
