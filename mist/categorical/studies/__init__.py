"""The experiments behind the three chapters, a module for each. Every study writes one record."""
