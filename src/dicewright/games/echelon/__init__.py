"""Echelon's Advantage Dice, after Keith Davies: sheets and the procedures of play."""
