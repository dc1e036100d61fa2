import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which the repository does not hold."""
    if not os.environ.get("AUGMENT_DATA"):
        pytest.skip("AUGMENT_DATA does not name the folder of real corpora")
    return Path(os.environ["AUGMENT_DATA"])


def pytest_make_parametrize_id(val):
    """An archive's bytes hold the time, and every test process must arrive at the same ids."""
    return "bytes" if isinstance(val, bytes) else None
