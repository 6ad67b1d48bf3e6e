"""The doctor's view of the target database."""

import pytest

from bearings.settings.flags import Settings
from bearings.settings.project import load_project
from bearings_cli.doctor.database import check_database
from bearings_cli.doctor.report import Report
from tests.support.targets import Target

READER = ["GRANT USAGE ON SCHEMA dwh TO {role}", "GRANT SELECT ON dwh.sales TO {role}"]


@pytest.fixture
def pg(postgres, tmp_path):
    target = Target(postgres.new_database(), tmp_path)
    target.run("CREATE SCHEMA dwh; CREATE TABLE dwh.sales (n int)")
    return target


@pytest.fixture
def check(capsys, tmp_path):
    def printed(url):
        check_database(load_project(Settings(database=url, extracts=str(tmp_path))), Report())
        return capsys.readouterr().out

    return printed


@pytest.mark.parametrize(
    ("grant", "way"),
    [
        ("ALTER ROLE {role} SUPERUSER", "is a superuser"),
        ("ALTER ROLE {role} CREATEROLE", "can create roles"),
        ("ALTER TABLE dwh.sales OWNER TO {role}; REVOKE ALL ON dwh.sales FROM {role}", "can change 1 table"),
        ("GRANT UPDATE (n) ON dwh.sales TO {role}", "can change 1 table"),
        ("GRANT TRUNCATE ON dwh.sales TO PUBLIC", "can change 1 table"),
        ("GRANT pg_write_server_files TO {role}", "can write files"),
        (
            "ALTER ROLE {role} NOINHERIT; CREATE ROLE g{role} ROLE {role}; GRANT INSERT ON dwh.sales TO g{role}",
            "can change 1 table",
        ),
    ],
)
def test_a_login_that_can_write_gets_a_warning(pg, check, grant, way):
    assert f"warning  The login {way}" in check(pg.login(*READER, grant).url)


def test_the_grants_that_it_advises_make_a_login_that_only_reads(pg, check):
    advice = check(pg.url).partition("`database.url`:\n")[2].partition("  ok ")[0]
    reader = pg.login(advice.partition("\n")[2].replace("bearings_reader", "{role}"))
    printed = check(reader.url)
    assert "1 table can be read" in printed
    assert "warning" not in printed


def test_a_schema_in_which_nothing_can_be_read(pg, check, home):
    (home / "bearings.yaml").write_text("database: {schemas: [dwh, stg]}", encoding="utf-8")
    assert "No table can be read in stg." in check(pg.login(*READER).url)


def test_a_database_that_cannot_be_reached_is_a_problem(pg, check):
    assert "problem  Cannot connect to the database" in check(f"{pg.url}_absent")


def test_with_no_database_it_says_nothing(check):
    assert check("") == ""
