"""Any readings at all: walk the faces in order, choosing how many dice show each.

transducers   each view or pattern as a small machine that is told how many dice show a face
automaton     a question's transducers, joined into one
packing       how the readings' values share one polynomial
transitions   the table of transitions from one face to the next, and the states that it reaches
fold          the sum over all paths through that table, from the last face back
vectors       a short walk, which counts every size of the largest part at once
runs          a long walk's choices that do the same, summed together
sieve         a walk for large pools, which places only the dice that the readings tell apart
"""
