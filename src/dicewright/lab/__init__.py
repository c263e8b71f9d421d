"""The designer's lab: compare variants, find where they break, audit claims, write the appendix."""

from dicewright.lab.auditing import Audit, audit
from dicewright.lab.checking import Check, check
from dicewright.lab.comparison import Comparison, compare
from dicewright.lab.fitting import Fit, fit
from dicewright.lab.reporting import Report, report
from dicewright.lab.scenes import Scene, scene

__all__ = [
    "Audit",
    "Check",
    "Comparison",
    "Fit",
    "Report",
    "Scene",
    "audit",
    "check",
    "compare",
    "fit",
    "report",
    "scene",
]
