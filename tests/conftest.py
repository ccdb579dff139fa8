import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets and pictures, which cannot ship with the project."""
    folder = os.environ.get("DIGITNET_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("DIGITNET_TEST_DATA does not name a folder of real data")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
