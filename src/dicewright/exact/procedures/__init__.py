"""Exact odds for a procedure, as a Markov chain over the one-throw solver's tables.

`solver` is the entry point. `readings` finds what is read from each throw, and `reduction` which
values a question needs. `tables` gives each throw's weights, `machine` carries out the steps
between throws, `transitions` and `graph` find every state, and `chain` solves that. `best_play`
adds the choices. `enumeration` is the plain way, for steps that loop over a few throws
or choose by them.
"""
