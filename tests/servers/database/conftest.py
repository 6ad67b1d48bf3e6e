import pytest

from tests.support.targets import Target


@pytest.fixture(params=["pg", "duck"])
def target(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def pg(postgres, tmp_path):
    return Target(postgres.new_database(), tmp_path)


@pytest.fixture
def duck(tmp_path):
    return Target.duckdb(tmp_path)
