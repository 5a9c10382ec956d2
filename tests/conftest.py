from contextlib import ExitStack, closing

import pytest
from hypothesis import settings

from glyphwire import Reader
from support import DaemonProcess, Keys, Wire

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def text_reader():
    return Reader("text")


@pytest.fixture
def wire():
    """Makes pseudo-terminals."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Wire()))


@pytest.fixture
def daemon(tmp_path):
    """Starts the real daemon from the text of a config."""
    with ExitStack() as stack:
        yield lambda config, folder=tmp_path, **environment: stack.enter_context(
            closing(DaemonProcess(folder, config, environment))
        )


@pytest.fixture
def keys(tmp_path):
    return Keys(tmp_path)
