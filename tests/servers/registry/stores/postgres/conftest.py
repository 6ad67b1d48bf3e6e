import psycopg
import pytest

from tests.support.running import Agent


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def anna(url):
    return Agent("registry", registry=url)


@pytest.fixture
def sql(url):
    """A person's own connection to the registry's database."""
    with psycopg.connect(url, autocommit=True) as connection:
        yield connection
