"""What Snakemake's flags mean for the results. A Snakefile is read before Snakemake says what it is to do."""

import re
from collections.abc import Collection

from recaudit.errors import AuditError

_ONLY_READS = re.compile(
    r"--dry-?run|-[pqrFfk]*n[pqrFfk]*|--(list|cleanup)[\w-]*|-[lSD]|--l[tuc]|--conda-create-envs-only"
    r"|--(report|(detailed-)?summary|dag|d3dag|rulegraph|filegraph|lint|unlock|archive|containerize|print-compilation)"
)


def only_reads(flags: Collection[str]) -> bool:
    return "--report-after-run" not in flags and any(_ONLY_READS.fullmatch(flag.split("=")[0]) for flag in flags)


def refuse_touch(flags: Collection[str]) -> None:
    if {"--touch", "-t"} & set(flags):
        raise AuditError("--touch would pass off old results as those of the new settings. Run without it.")
