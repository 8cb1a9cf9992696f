"""Reads files as `recaudit run` would, in this process, and answers its questions by pasting what it prints."""

import re
import shlex
from dataclasses import dataclass

import pandas as pd
import pytest
from recaudit import Audit, Dataset
from recaudit.cli.command import read_arguments
from recaudit.cli.options import config_of
from recaudit.config.load import parse
from recaudit.config.plan import Plan
from recaudit.errors import AuditError
from recaudit.recommenders.system import System


@dataclass
class Read:
    data: Dataset
    funnel: pd.DataFrame
    lists: dict
    list_funnels: dict

    def __post_init__(self):
        self.log, self.catalogue, self.users = self.data.log, self.data.catalogue, self.data.user_attributes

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
    config = settings(options)
    audit, plan = Audit(config), Plan(config)
    data, served, tables = audit.read(plan)
    lists, funnels = {}, {}
    for name, kind in config.recommenders.items():
        if kind.is_served or kind.plugins:
            saved = served.get(plan.fitted_as(kind))
            system = System(name, kind, fits={1: saved})
            for arm, made in audit.recommend(system, data).items():
                users = [None] * len(made.items) if made.anonymous else data.log.users[made.users]
                lists[arm] = list(zip(users, made.ranks.tolist(), data.log.items[made.items], strict=True))
            funnels[name] = saved and saved["funnel"]
            if kind.is_served and kind.outcomes:
                system.nth_fit(data, config.seed).outcomes()
    return Read(data, tables["data_funnel"], lists, funnels)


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
