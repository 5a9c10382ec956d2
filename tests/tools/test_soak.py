import subprocess
import sys
from types import SimpleNamespace

import pytest

from support import ROOT


def test_a_short_soak_with_each_fault_sends_nothing_twice_torn_or_uncounted():
    command = [sys.executable, ROOT / "tools/trials/service.py", "soak", "--items", "11", "--fault-every", "1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 and "11 faults" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("received", "passes"),
    [
        ("1.50 2.50", True),
        ("1.50 2._ 3.50", True),
        ("1.50 1.50", False),
        ("1.50 .50", False),
        ("2.50 1.50", False),
        ("1.50", False),
    ],
)
def test_the_soak_fails_on_a_duplicate_torn_or_uncounted_message(received, passes, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools/trials")
    from soak import check_till

    counts = {"reads": 3, "undelivered": 1, "damaged": 0}
    kiosk = SimpleNamespace(received=f"{received} ".replace(" ", "\r\n").encode(), total=counts.get)
    assert check_till(kiosk, ["1.50", "2.50", "3.50"]) == passes
