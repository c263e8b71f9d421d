import sys

from dicewright.cli import main

sys.exit(main())
