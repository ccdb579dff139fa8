import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import digitnet
from digitnet import cli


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


@pytest.fixture(scope="session")
def course_data():
    return digitnet.load_dataset("builtin:course")


@pytest.fixture(scope="session")
def mnist_test():
    return digitnet.load_dataset("builtin:test")


@pytest.fixture(scope="session")
def few(course_data):
    """Twenty examples of each digit."""
    return course_data.take(np.arange(0, 5000, 25))


@pytest.fixture
def few_file(few):
    np.savez("few.npz", X=few.images, y=few.digits)
    return "few.npz"


@pytest.fixture(scope="session")
def reader():
    return digitnet.load_model("builtin")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def digitnet_command(capsys):
    """Runs a command: the words of `line`, and then `more` as they are."""

    def run(line, *more):
        status = cli.run([*line.split(), *map(str, more)])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def octave_figures():
    return json.loads(Path(__file__).with_name("octave_figures.json").read_text())
