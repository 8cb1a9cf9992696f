"""Documentation made from the models: config/README.md, and the file that `recaudit init` writes."""

import inspect
import json
import textwrap
import typing
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from recaudit.config import dataset, feedback, live, paradox, remedies, tables
from recaudit.config.base import Sweep
from recaudit.config.code import Code
from recaudit.config.config import Accuracy, Config, Findings, TagCounting
from recaudit.recommenders.kind import Kind
from recaudit.recommenders.kinds import KINDS
from recaudit.recommenders.kinds.als import PaperAls

PLACES: dict[type[BaseModel], str] = {
    Config: "The top level",
    dataset.Synthetic: "`dataset`, generated",
    dataset.Published: "`dataset`, published",
    dataset.Files: "`dataset`, your own",
    tables.TableFile: "Any file",
    tables.Between: "Limits in `keep`",
    tables.UserItemFile: "Plays and lists",
    tables.DescribingFile: "Items and users",
    tables.InteractionsFile: "`dataset.interactions`",
    tables.ItemsFile: "`dataset.items`",
    tables.TagsFile: "`dataset.tags`",
    tables.UsersFile: "`dataset.users`",
    dataset.Filter: "`filter`",
    dataset.Styles: "`styles`",
    TagCounting: "`tag_counting`",
    Kind: "`recommenders.<name>`",
    **{kind: f"`kind: {name}`" for name, kind in KINDS.items()},
    remedies.Rerank: "`recommenders.<name>.rerank`",
    Code: "A plug-in",
    live.Compare: "`compare`",
    live.Check: "Each of `checks`",
    Accuracy: "`accuracy`",
    remedies.Remedies: "`remedies`",
    feedback.Feedback: "`feedback`",
    feedback.Scenario: "`feedback.scenarios.<name>`",
    Sweep: "`sweep` and `paradox.sweep`",
    feedback.Walks: "`walks`",
    Findings: "`findings`",
    paradox.Paradox: "`paradox`",
    paradox.Population: "`paradox.scenarios.<name>`",
    PaperAls: "`paradox.als`",
}
INTRODUCTION = """\
# Configuration

Give a config with `snakemake --configfile my.yaml` or `recaudit run my.yaml`. It inherits nothing from the
demo. Unknown keys are errors, all shown at once before any job runs. Relative paths, `results/` and
`resources/` start from the working directory. `make docs` writes this page from the models in
`workflow/recaudit/config/`.

| Ready config | What it runs |
|---|---|
| `config.yaml` | The demo, on a synthetic log |
| `taste-profile.yaml` | The music paper's model and the tuned one, without the song-to-track links known to be wrong |
| `taste-profile-as-published.yaml` | The same with those links, since the paper mentions no such step |
| `lastfm-2k.yaml`, `movielens-small.yaml` | Both papers joined on real data, with the tuned model and the paper's |
| `ml-100k.yaml`, `lfm2b-sample.yaml` | The same on two logs that you fetch yourself |
| `open-bandit.yaml`, `ebnerd.yaml` | Two [live systems](../docs/live.md), from their logs of impressions |
| `sensitivity.yaml` | The loop on Last.fm 2K under other settings |
| `paradox-map.yaml` | Where the paradox holds; use the target `paradox`, or `all` for the figure |
"""
STARTER = """\
# Run with: recaudit run audit.yaml
# Only `dataset` is required. Lines that start with # show other settings; paths start from where you run.
name: my-audit
dataset:
  source: files
  interactions: {path: plays.csv}  # add user:, item: and plays: if the column names are unusual
  # items: {path: songs.csv}       # who provides each item; add item:, artist: and title: if need be
  # tags: {path: tags.csv}         # one tag per row, or several joined in a cell
  # users: {path: users.csv}       # attributes to group users by
recommenders:
  als: {kind: als}
  als-unheard: {kind: als, repeats: false}
  # live: {kind: lists, path: served.csv}  # what your system served: user, item, rank or score
  # test: {kind: lists, path: impressions/, request: request_id, time: shown_at, click: clicked, by: arm}
  # mine: {kind: python, path: mine.py}    # a class Recommender with fit(plays, seed) and scores(users)
paradox: {worlds: 0}  # 100 adds the agent-based model, which does not use your data
"""


def markdown() -> str:
    parts = [INTRODUCTION]
    for model, place in PLACES.items():
        rows = [
            f"| `{key}` | {_default(field) or ''} | {_meaning(field).replace('|', '&#124;')} |"
            for key, field in model.model_fields.items()
            if key in model.__annotations__ and field.description
        ]
        table = "\n".join(["", "| Key | Default | Meaning |", "|---|---|---|", *rows, ""]) if rows else ""
        parts.append(f"## {place}\n\n{inspect.cleandoc(model.__doc__ or '')}\n{table}")
    return "\n".join(parts)


def commented_config() -> str:
    lines = [STARTER, "# seed: 0", "# k: 10  # the length of a list", "# fits: 5  # that must agree on a finding"]
    for key in ("filter", "styles", "tag_counting", "accuracy", "remedies", "feedback", "walks", "findings"):
        lines += ["", f"# {key}:"]
        for name, field in type(Config.model_fields[key].default).model_fields.items():
            lines += textwrap.wrap(_meaning(field), 100, initial_indent="#   # ", subsequent_indent="#   # ")
            lines.append(f"#   {name}: {json.dumps(field.default)}")
    return "\n".join(lines) + "\n"


def _default(field: FieldInfo) -> str | None:
    if field.is_required():
        return "required"
    value: Any = field.default
    return None if isinstance(value, BaseModel | dict | None) else f"`{json.dumps(to_jsonable_python(value))}`"


def _meaning(field: FieldInfo) -> str:
    choices = typing.get_args(field.annotation) if typing.get_origin(field.annotation) is typing.Literal else ()
    options = f"One of {', '.join(f'`{choice}`' for choice in choices)}. " if len(choices) > 1 else ""
    limit = next((f" At most {rule.le:,}." for rule in field.metadata if getattr(rule, "le", None)), "")
    return options + (field.description or "").replace("\n", " ") + limit


if __name__ == "__main__":
    print(markdown(), end="")
