"""Starts timers, and names each once it is acknowledged: `writer.py FILE NAME COUNT`."""

import sys

from dicewright.table import Campaign

if __name__ == "__main__":
    path, name, count = sys.argv[1:]
    with Campaign.open(path) as campaign:
        print("ready", flush=True)
        sys.stdin.readline()
        for number in range(int(count)):
            campaign.execute({"command": "timer", "timer": f"{name} {number}"})
            print(f"{name} {number}", flush=True)
