"""The `recaudit` command: it writes a config and hands over to Snakemake."""

from recaudit.cli.command import main
from recaudit.cli.options import pipeline

__all__ = ["main", "pipeline"]
