"""The call."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from recaudit.audit import Audit
from recaudit.config.plan import Plan
from recaudit.errors import Answer, AuditError, AuditWarning

if TYPE_CHECKING:
    from recaudit.notebook.result import Result


def audit(
    plays: Any = None,
    lists: Any = None,
    *,
    items: Any = None,
    tags: Any = None,
    users: Any = None,
    progress: bool = True,
    **settings: Any,
) -> Result:
    """The tables of an audit, by name. The result also has `figures` and `write_report`.

    A table is a path, a pandas DataFrame, or any frame that Arrow can read, such as one of Polars. `lists` is what a
    system served: one table, which is then called `served`, or several by name. With no lists and no recommenders,
    ALS is audited. Lists can also be audited without plays.

    Other keywords are config keys, such as `k=20` or `dataset={"interactions": {"plays": "minutes"}}`, and a class,
    object or function can stand for a plug-in's path. `feedback`, `walks`, `remedies` and `paradox` run only if they
    are given, with their settings or as True. In place of `plays`, a .yaml config runs as the workflow would run it.

    A table that joins poorly, a failed check, or a study that cannot be done gives an `AuditWarning`.
    """
    from recaudit.data.poor_joins import poor_joins
    from recaudit.notebook.progress import Bars
    from recaudit.notebook.result import Result
    from recaudit.notebook.settings import config_of
    from recaudit.studies.checks import failures

    try:
        config, asked = config_of(
            {"interactions": plays, "items": items, "tags": tags, "users": users}, lists, settings
        )
        with closing(Bars(progress)) as bars, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "IProgress not found")  # implicit looks for a widget that we do not use
            finished = Audit(config, bars).run()
    except AuditError as error:
        error.args = (error.worded(Answer.as_keywords),)
        raise
    failed = failures(finished.tables["checks"]) if config.checks else []
    for sentence in [*poor_joins(finished.tables), *_not_done(Plan(config), asked), *failed]:
        warnings.warn(sentence, AuditWarning, stacklevel=2)
    return Result(config, finished)


def _not_done(plan: Plan, asked: set[str]) -> Iterator[str]:
    config = plan.config
    if "feedback" in asked and config.feedback.rounds and not plan.runs:
        yield "The loop was not run. It needs a scenario, with a recommender that can be fitted again."
    if "walks" in asked and config.walks.per_style and not plan.walked:
        yield "The walks were not run. They need tags, and a recommender of kind als with no re-ranker."
    if "remedies" in asked and config.remedies.methods and not plan.remedied:
        yield (
            "No remedies were tried. They need the accuracy test, and a model or a remedies.recommender whose lists "
            "have outcomes."
        )
