"""A program written against any release keeps working."""

import os
import re

import pytest

from tests.compat.surface import snapshot, surface


def test_nothing_public_is_removed_or_changed():
    now = surface()
    broken = {
        name: (promised, now.get(name, "gone"))
        for name, promised in snapshot().items()
        if now.get(name, "gone") != promised
        and (promised, now.get(name)) != ("required", "optional")
    }
    assert broken == {}


def test_nothing_promised_gains_a_required_argument():
    promised = snapshot()
    added = [
        name for name, kind in surface().items() if kind == "required" and name not in promised
    ]
    assert [name for name in added if re.sub(r"\(\w+\)$| \S+$", "", name) in promised] == []


@pytest.mark.skipif(not os.environ.get("CI"), reason="a name may change until it lands")
def test_everything_public_is_promised_on_purpose():
    new = sorted(surface().keys() - snapshot().keys())
    assert new == [], "To promise these for good, run: python -m tests.compat.surface"
