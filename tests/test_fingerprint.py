"""Every way of importing our code is seen."""

import pytest
from recaudit.compute import fingerprint


@pytest.mark.parametrize(
    ("line", "is_seen"),
    [
        ("import recaudit.far.away", True),
        ("import os, recaudit.far.away as there", True),
        ("from recaudit.far import (\n    # a comment)\n    away,\n)", True),
        ("from recaudit.far.away import *", True),
        ("from ..far.away import thing", True),
        ("from . import passing_on", True),
        ("from .. import far", True),
        ("def late():\n    try: pass\n    except OSError: x = 1; import recaudit.far.away", True),
        ("if TYPE_CHECKING:\n    import recaudit.far.away", False),
        ("'''\nfrom recaudit.far import away\n'''", False),
    ],
)
def test_an_edit_to_an_imported_module_changes_the_hash(put, tmp_path, monkeypatch, line, is_seen):
    monkeypatch.setattr(fingerprint, "PACKAGE", tmp_path / "recaudit")
    monkeypatch.setattr(fingerprint, "module_files", fingerprint.module_files.__wrapped__)
    put("recaudit/near/user.py", line)
    put("recaudit/near/passing_on.py", "from ..far import away")
    put("recaudit/far/__init__.py", "from . import away" if line == "from .. import far" else "")
    hashes = set()
    for version in (1, 2):
        put("recaudit/far/away.py", f"thing = {version}")
        hashes.add(fingerprint.fingerprint.__wrapped__(tmp_path / "recaudit" / "near" / "user.py"))
    assert len(hashes) == 1 + is_seen
