"""The exposure audit as one call, on DataFrames."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from recaudit.config.load import parse
from recaudit.config.recommenders import first_fitted_alike, needs_tuning
from recaudit.config.scenarios import refitted, tested_for_accuracy
from recaudit.data.catalogue import build_catalogue
from recaudit.data.dataset import Dataset
from recaudit.data.log import Log, build_log
from recaudit.data.poor_joins import poor_joins
from recaudit.data.sources import files
from recaudit.data.tastes import build_tastes
from recaudit.data.users import join_users
from recaudit.errors import Answer, AuditError, AuditWarning
from recaudit.held_out import HeldOut
from recaudit.metrics.tables import exposure_tables
from recaudit.recommenders.kinds import build, serve
from recaudit.recommenders.protocol import Context
from recaudit.recommenders.refits import refit_slots
from recaudit.recommenders.served import ServedLists
from recaudit.recommenders.tuning import tune
from recaudit.seeds import round_seed
from recaudit.tabular import stacked


def audit(
    plays: pd.DataFrame,
    lists: pd.DataFrame | Mapping[str, pd.DataFrame] | None = None,
    *,
    items: pd.DataFrame | None = None,
    tags: pd.DataFrame | None = None,
    users: pd.DataFrame | None = None,
    **config: Any,
) -> dict[str, pd.DataFrame]:
    """The tables of the workflow's `exposure` target (remedies aside) and the funnel, by name.

    `lists` is what a system served: one frame, which is then called `served`, or several by name.
    Other keywords are config keys, such as `k=20`, `recommenders={"pop": {"kind": "popular"}}` or
    `dataset={"interactions": {"plays": "minutes"}}`. With no lists and no recommenders, ALS is audited.
    A table that joins poorly gives an `AuditWarning`.
    """
    try:
        tables = _tables(plays, lists, items, tags, users, config)
    except AuditError as error:
        error.args = (error.worded(Answer.as_keywords),)
        raise
    for sentence in poor_joins(tables):
        warnings.warn(sentence, AuditWarning, stacklevel=2)
    return tables


def _tables(
    plays: Any, lists: Any, items: Any, tags: Any, users: Any, config: dict[str, Any]
) -> dict[str, pd.DataFrame]:
    parts = {"interactions": plays, "items": items, "tags": tags, "users": users}
    frames = {part: frame for part, frame in parts.items() if frame is not None}
    served = dict(lists) if isinstance(lists, Mapping) else {} if lists is None else {"served": lists}
    if not all(isinstance(frame, pd.DataFrame) for frame in (*frames.values(), *served.values())):
        raise AuditError("Each table must be a DataFrame. For files, use the command `recaudit run`.")
    for key in config.keys() & {"item", "tag", "user", "list"}:
        raise AuditError(f"Did you mean {key}s?")
    dataset, recommenders = ({"source": "files"} | config.get("dataset", {}), dict(config.get("recommenders", {})))
    for part in frames:
        dataset[part] = {"path": f"the {part} DataFrame"} | dataset.get(part, {})
    for name in served:
        recommenders[name] = {"kind": "lists", "path": f"the {name} DataFrame"} | recommenders.get(name, {})
    settings: Any = parse(config | {"dataset": dataset} | ({"recommenders": recommenders} if recommenders else {}))

    log, filtering = build_log(files.interactions(settings.dataset, frames), settings.filter)
    catalogue, funnel = build_catalogue(log, filtering, files.metadata(settings.dataset, frames, log))
    user_attributes, funnel = join_users(settings.dataset.users, log, filtering, catalogue.artist_of, funnel, users)
    tastes = build_tastes(log.plays, catalogue.tags, settings.styles)
    by_path = {recommenders[name]["path"]: frame for name, frame in served.items()}
    context, seed = Context(log, tastes, catalogue.artist_of, by_path), round_seed(settings.seed)
    trials = _settle(settings, log)
    shown, outside, funnels, refits = {}, {}, {}, {}
    for name, system in settings.recommenders.items():
        model = build(system, replace(context, name=name))
        model.fit(log.plays, seed)
        whole = serve(model, system, context, log.plays, settings.k, seed)
        shown[name] = whole.among(len(log.items))
        outside[name] = len(whole.items) - len(shown[name].items)
        if isinstance(model, ServedLists):
            funnels[name] = model.funnel
        if name in refitted(settings):
            refits[name] = refit_slots(system, context, log.plays, settings.k, settings.fits, settings.seed)
    dataset = Dataset(log, catalogue, tastes, user_attributes)
    tables = exposure_tables(dataset, shown, settings.findings, settings.seed, refits, settings.tag_counting, outside)
    if scores := [
        HeldOut(system, replace(context, name=name), log.plays, settings.accuracy, settings.seed).score(
            name, settings.k
        )
        for name, system in tested_for_accuracy(settings).items()
    ]:
        tables["accuracy"] = pd.concat(scores, ignore_index=True)
    tables |= {"list_funnel": stacked(funnels, "recommender"), "tuning": stacked(trials, "recommender")}
    return tables | {"data_funnel": funnel, "styles": tastes.table()}


def _settle(settings: Any, log: Log) -> dict[str, pd.DataFrame]:
    """Fills in the recommenders' open settings, and returns what was tried. Those fitted alike are tuned once."""
    models: Any = {name: model for name, model in settings.recommenders.items() if needs_tuning(model)}
    first = {name: first_fitted_alike(model, models) for name, model in models.items()}
    tunings = {name: tune(models[name], log.plays, settings.accuracy, settings.seed) for name in set(first.values())}
    settings.recommenders |= {
        name: model.model_copy(update=tunings[first[name]].settled) for name, model in models.items()
    }
    return {name: tunings[first[name]].trials for name in models}
