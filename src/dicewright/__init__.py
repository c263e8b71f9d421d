"""Write a dice rule once: roll it, get its exact odds, find where it breaks, run a table."""
