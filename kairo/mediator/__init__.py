"""The household mediator: a log of disputes, its patterns, and advice."""

from kairo.mediator.facade import Mediator
from kairo.mediator.records import (
    Advice,
    Agreement,
    Dispute,
    Finding,
    Forecast,
    Imported,
    Outcome,
    Report,
    Severity,
    Verdict,
    as_dict,
)

__all__ = [
    "Advice",
    "Agreement",
    "Dispute",
    "Finding",
    "Forecast",
    "Imported",
    "Mediator",
    "Outcome",
    "Report",
    "Severity",
    "Verdict",
    "as_dict",
]
