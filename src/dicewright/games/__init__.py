"""The two games: characters and procedures, as pure functions."""
