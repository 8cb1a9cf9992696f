"""Reads files as `recaudit run` would, in this process, and answers its questions by pasting what it prints."""

import re
import shlex
from dataclasses import dataclass

import pandas as pd
import pytest
from recaudit.cli import read_arguments
from recaudit.config.load import parse
from recaudit.data.catalogue import Catalogue, build_catalogue
from recaudit.data.log import Log, build_log
from recaudit.data.sources import reader
from recaudit.data.users import join_users
from recaudit.errors import AuditError
from recaudit.jobs.options import config_of
from recaudit.recommenders.kinds import build
from recaudit.recommenders.protocol import Context


@dataclass
class Read:
    log: Log
    catalogue: Catalogue
    users: pd.DataFrame
    funnel: pd.DataFrame
    lists: dict
    list_funnels: dict

    @property
    def size(self):
        """Users, items and rows."""
        return (*self.log.plays.shape, self.log.plays.nnz)

    @property
    def plays(self):
        entries = self.log.plays.tocoo()
        return sorted(zip(self.log.users[entries.row], self.log.items[entries.col], entries.data.tolist(), strict=True))

    @property
    def providers(self):
        names = self.catalogue.artists["artist"]
        return dict(zip(self.log.items, names.reindex(self.catalogue.artist_of).fillna(""), strict=True))

    @property
    def tags(self):
        tags = self.catalogue.tags
        return sorted(zip(self.log.items[tags["item"]], tags["tag"], strict=True))

    def note(self, step):
        return self.funnel.set_index("step").loc[step, "note"]


def settings(options):
    return parse(config_of(read_arguments(["run", *shlex.split(options)])[0]))


def read(options):
    audit = settings(options)
    source = reader(audit.dataset.source)
    log, filtering = build_log(source.interactions(audit.dataset), audit.filter)
    catalogue, funnel = build_catalogue(log, filtering, source.metadata(audit.dataset, None, log))
    users, funnel = join_users(audit.dataset.users, log, filtering, catalogue.artist_of, funnel)
    lists, funnels = {}, {}
    for name, system in audit.recommenders.items():
        if system.kind in ("lists", "python"):
            model = build(system, Context(log, name=name))
            model.fit(log.plays, 0)
            made, ids = model.recommend(log.plays, audit.k, True, 0), getattr(model, "all_items", log.items)
            lists[name] = list(zip(log.users[made.users], made.ranks.tolist(), ids[made.items], strict=True))
            funnels[name] = getattr(model, "funnel", None)
            if getattr(system, "outcomes", None):
                model.outcomes()
    return Read(log, catalogue, users, funnel, lists, funnels)


def offers(message):
    """The flags of each answer, cut from the printed message as a person would copy them."""
    word = r"""(?:'[^']*'|"[^"]*"|[^\s'"])+"""
    return re.findall(rf"--set {word}(?: --set {word})*", message)


def asks(options, question):
    """The answers to the question that these options must raise."""
    with pytest.raises(AuditError, match=question) as raised:
        read(options)
    return offers(str(raised.value))


def answered(options, *steps):
    """Each step is a question that must come, and a part of the answer to paste."""
    for question, choice in steps:
        options += " " + next(offer for offer in asks(options, question) if choice in offer)
    return read(options)
