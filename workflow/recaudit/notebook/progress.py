"""How far an audit is."""

from collections.abc import Iterable, Iterator
from typing import Any

from tqdm import tqdm


class Bars:
    """One line at a time, since a notebook cannot redraw several. Steps within a step are counted at its end."""

    def __init__(self, are_shown: bool) -> None:
        self.are_shown = are_shown
        self.bar: Any = None

    def __call__(self, steps: Iterable[Any], label: str) -> Iterator[Any]:
        steps = list(steps)
        if self.bar is not None:
            for done, step in enumerate(steps):
                self.bar.set_postfix_str(f"{label}: {done} of {len(steps)}", refresh=False)
                self.bar.update(0)
                yield step
            self.bar.set_postfix_str("", refresh=False)
        elif steps and self.are_shown:
            line = "recaudit: {desc} {n} of {total}, {elapsed} gone, {remaining} left{postfix}"
            self.bar = tqdm(total=len(steps), desc=label, bar_format=line, leave=False, miniters=0, smoothing=0)
            for step in steps:
                yield step
                self.bar.update()
            self.close()
        else:
            yield from steps

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
        self.bar = None
