"""The tables of systems against each other, and beside their users' own choices."""

import re
from collections.abc import Collection, Mapping

import pandas as pd

from recaudit.compute.stats import MIN_GROUP
from recaudit.compute.tabular import stacked
from recaudit.config.config import Findings
from recaudit.data.slates import Slates
from recaudit.errors import AuditError, nearest
from recaudit.studies.observed import choices, differences, origins
from recaudit.studies.observed.estimates import Estimator

_CONTROL = re.compile(r"(?i)(\b|_)(control|ctrl|baseline|holdout|old|current|prod|production)(\b|_)")


def is_control(name: str) -> bool:
    """By the name of the arm, if it is one."""
    return bool(_CONTROL.search(name.split(".", 1)[-1]))


def system_tables(
    estimator: Estimator, shown: Mapping[str, Slates], served: Collection[str], against: str | None, limits: Findings
) -> dict[str, pd.DataFrame]:
    """`served` are those of the systems that are no stand-ins."""
    if against is not None and against not in shown:
        raise AuditError(f"compare.against: there is no '{against}'. {nearest(against, shown)}")
    others = list(served if against is None else shown)
    if against is None:
        against = min(others, key=lambda name: (not is_control(name), shown[name].people < MIN_GROUP), default="")
    others, compared = [name for name in others if name != against], {}
    theirs = estimator.everything(shown[against]) if others else None
    for name in others:
        assert theirs
        sides, estimates = (shown[name], shown[against]), (estimator.everything(shown[name]), theirs)
        compared[name, against] = differences.compared(estimator, sides, estimates, limits, len(others))
    has_origins = bool(estimator.data.log.origins)
    logs = [name for name in served if has_origins or shown[name].clicks is not None or not shown[name].is_one_each]
    people = choices.searchers(estimator, {name: shown[name] for name in logs}) if has_origins else {}
    observed = {name: choices.side_by_side(estimator, shown[name], people.get(name), limits) for name in logs}
    return {
        "comparisons": stacked(compared, "recommender", "against", columns=differences.COLUMNS),
        "observed": stacked(observed, "recommender", columns=choices.COLUMNS),
        "listening_origins": origins.listening_origins(estimator)
        if has_origins
        else stacked({}, columns=origins.COLUMNS),
    }
