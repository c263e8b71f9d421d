"""Dice, pools, and the sources that faces come from."""
