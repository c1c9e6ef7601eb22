"""The second paper's studies, a module for each chapter."""
