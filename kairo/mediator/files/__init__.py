"""Dispute logs as files: CSV and workbooks in, CSV out."""

from kairo.mediator.files.export import as_csv
from kairo.mediator.files.rows import read_log

__all__ = ["as_csv", "read_log"]
