"""What the notebooks show: tables, plots and computed sentences."""
