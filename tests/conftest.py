import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests import logs

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("RECAUDIT_TEST_DATA")):
        pytest.skip("set RECAUDIT_TEST_DATA to a folder with the real datasets (docs/architecture.md)")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def small():
    """600 users with tastes, 240 items in 4 genres, 60 artists. The rows count as in order."""
    return logs.dataset(**logs.frames(), time="none")


@pytest.fixture
def put(tmp_path, monkeypatch):
    """Writes a file of these lines into a working directory of the test's own. A tuple is a row of a CSV."""
    monkeypatch.chdir(tmp_path)

    def put(name, *lines, encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        text = "".join((line if isinstance(line, str) else ",".join(map(str, line))) + "\n" for line in lines)
        path.write_text(text, encoding=encoding)

    return put


@pytest.fixture(scope="session")
def described():
    """The same with times, and with a country for each user and item."""
    return logs.dataset(**logs.described_frames(), time="played_at")
