"""The People's Die, after Nicholas A. Gasper: sheets and the procedures of play."""
