"""Exact distributions of a rule. The only package that is tuned for speed."""
