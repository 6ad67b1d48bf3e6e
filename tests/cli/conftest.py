import pytest

from tests.cli.support import write


@pytest.fixture
def project(home, monkeypatch):
    """The working directory: A -> B -> Счёт, with A finished by anna."""
    folder = home / "наш проект"
    write(folder / "deps.csv", "source,target\nA,B\nB,Счёт\n")
    write(folder / "status/a.yaml", "object: A\nstatus: finished\nowner: anna\n")
    write(folder / "bearings.yaml", "registry:\n  path: status\nlineage:\n  - deps.csv\n")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def no_first_start(monkeypatch):
    """Spares each install the seconds of starting a server. The slow tests leave it in."""
    monkeypatch.setattr("bearings_cli.commands.install.start_once", lambda command: None)
