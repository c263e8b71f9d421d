"""The browser's side of dicewright: pages, a JSON API and live updates. It holds no rules."""
