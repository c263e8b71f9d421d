"""The designer's lab."""
