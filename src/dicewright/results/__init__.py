"""What a roll, its odds and its samples give back, and their plain renderings."""
