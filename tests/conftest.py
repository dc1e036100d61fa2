import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which the repository does not hold."""
    if not os.environ.get("AUGMENT_DATA"):
        pytest.skip("AUGMENT_DATA does not name the folder of real corpora")
    return Path(os.environ["AUGMENT_DATA"])
