"""What the database holds, and how readers follow it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from bearings.settings.address import StoreAddress
from bearings.tools.call import Call
from bearings_registry.stores import open_store
from tests.support.running import Agent, run_bearings

FINISH = "UPDATE bearings.records SET yaml = replace(yaml, 'in_progress', 'finished') WHERE file = %s"


def test_first_users_who_race_to_make_the_tables_all_succeed(url, sql):
    sql.execute(f"ALTER DATABASE {sql.info.dbname} SET default_transaction_isolation = serializable")
    agents = [Agent("registry", user=f"user{number}", registry=url) for number in range(8)]
    start = threading.Barrier(len(agents))

    def claim(agent):
        start.wait()
        return agent.ask("claim_object", object=agent.settings.user)

    with ThreadPoolExecutor(len(agents)) as pool:
        assert all(reply.startswith("Claimed") for reply in pool.map(claim, agents))
    assert sql.execute("SELECT version FROM bearings.schema_version").fetchall() == [(1,)]


def test_tables_of_a_newer_version_are_left_alone(url, anna, sql):
    anna.ask("claim_object", object="A")
    sql.execute("UPDATE bearings.schema_version SET version = 2")
    assert "Upgrade Bearings" in Agent("registry", registry=url).refusal("claim_object", object="B")
    assert sql.execute("SELECT file FROM bearings.records").fetchall() == [("a.yaml",)]


def test_a_role_needs_only_a_schema_of_its_own(postgres, url, sql):
    role = f"modest_{sql.info.dbname}"
    sql.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{postgres.password}'")
    agent = Agent("registry", registry=url.replace(f"//{postgres.user}:", f"//{role}:"))
    assert "a schema named bearings" in agent.refusal("claim_object", object="A")
    sql.execute(f"CREATE SCHEMA bearings AUTHORIZATION {role}")
    assert agent.ask("claim_object", object="A").startswith("Claimed")


def test_a_second_role_is_told_the_grants_that_it_needs(postgres, url, anna, sql):
    anna.ask("claim_object", object="A")
    role = f"second_{sql.info.dbname}"
    sql.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{postgres.password}'")
    boris = Agent("registry", "boris", registry=url.replace(f"//{postgres.user}:", f"//{role}:"))
    refusal = boris.refusal("list_objects")
    sql.execute(refusal[refusal.index("GRANT") :].replace("ROLE", role))
    assert "anna" in boris.refusal("claim_object", object="A")
    boris.ask("claim_object", object="B")
    boris.ask("add_note", object="A", note="seen")
    assert anna.ask("get_history").startswith("3 changes")
    assert boris.ask("get_history").startswith("3 changes")


def test_a_row_holds_the_text_that_a_folder_would(anna, sql, tmp_path):
    for agent in (anna, Agent("registry", registry=tmp_path)):
        agent.ask("add_note", object="Счёт", note="100% '); DROP TABLE bearings.records; -- 🙂 \\ %s")
    [file] = tmp_path.glob("*.yaml")
    assert sql.execute("SELECT * FROM bearings.records").fetchall() == [(file.name, file.read_bytes().decode(), None)]


def test_a_record_that_is_not_utf8_is_readable_and_can_be_edited_in_sql(url, anna, sql, tmp_path):
    (tmp_path / "a.yaml").write_bytes("object: A\nstatus: in_progress\nowner: Борис\n".encode("windows-1251"))
    assert run_bearings("copy", "--registry", tmp_path, "--to", url).returncode == 0
    assert "owner: Борис" in sql.execute("SELECT yaml FROM bearings.records").fetchone()[0]
    sql.execute(FINISH, ["a.yaml"])
    record = anna.ask("get_status", objects=["A"])
    assert "finished" in record
    assert "Борис" in record


def test_edits_made_in_sql_reach_readers_and_the_history(postgres, anna, sql):
    anna.ask("update_objects", objects=["A", "B", "C"], status="in_progress")
    anna.ask("list_objects")
    sql.execute(FINISH, ["a.yaml"])
    sql.execute("DELETE FROM bearings.records WHERE file = 'b.yaml'")
    sql.execute("UPDATE bearings.records SET file = 'moved/c.yaml' WHERE file = 'c.yaml'")
    assert "finished" in anna.ask("get_status", objects=["A"])
    assert "No object 'B'" in anna.reply("get_status", objects=["B"]).text
    assert "in_progress" in anna.ask("get_status", objects=["C"])
    history = anna.ask("get_history")
    assert f"{postgres.user} | commit 2 | A: status in_progress -> finished" in history
    assert "B: record deleted" in history


@pytest.mark.parametrize("loss", ["TRUNCATE bearings.records", "DROP SCHEMA bearings CASCADE"])
def test_a_reader_starts_again_when_the_tables_are_replaced(url, anna, sql, loss):
    anna.ask("claim_object", object="OLD")
    anna.ask("list_objects")
    sql.execute(loss)
    Agent("registry", registry=url).ask("claim_object", object="NEW")
    listing = anna.ask("list_objects")
    assert "NEW" in listing
    assert "OLD" not in listing


def test_a_read_fetches_only_what_changed_and_misses_no_late_commit(url, anna, sql):
    anna.ask("update_objects", objects=["early", "late", "idle"], status="in_progress")
    store = open_store(StoreAddress("postgres", url))
    cursor = store.changes(None, Call("anna")).cursor

    def fetched():
        nonlocal cursor
        changes = store.changes(cursor, Call("anna"))
        cursor = changes.cursor
        return list(changes.files)

    with sql.transaction():
        sql.execute(FINISH, ["late.yaml"])
        anna.ask("add_note", object="early", note="begun second, committed first")
        assert fetched() == ["early.yaml"]
        assert fetched() == []
    assert fetched() == ["late.yaml"]
    assert fetched() == []


def test_a_held_record_delays_only_its_own_writers(anna, sql):
    anna.ask("update_objects", objects=["held", "free"], status="in_progress")
    with ThreadPoolExecutor(1) as pool, sql.transaction():
        sql.execute(FINISH, ["held.yaml"])
        waiting = pool.submit(anna.ask, "add_note", object="held", note="after the wait")
        while not sql.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount:
            assert not waiting.done()
        assert "1 note added" in anna.ask("add_note", object="free", note="at once")
        assert not waiting.done()
    assert "1 note added" in waiting.result()
    record = anna.ask("get_status", objects=["held"])
    assert "finished" in record
    assert "after the wait" in record


def test_a_write_whose_history_cannot_be_kept_is_not_made(anna, sql):
    anna.ask("claim_object", object="A")
    sql.execute("ALTER TABLE bearings.changes ADD CHECK (file <> 'b.yaml')")
    assert "Nothing was written" in anna.refusal("update_objects", objects=["A", "B"], status="finished")
    assert "finished" not in anna.ask("get_status", objects=["A"])
    assert sql.execute("SELECT count(*) FROM bearings.commits").fetchone() == (1,)


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "WIN1251"])
def test_russian_survives_in_a_database_of_another_encoding(postgres, encoding):
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {encoding} ENCODING '{encoding}' TEMPLATE template0")
    url = postgres.url(encoding.lower())
    Agent("registry", user="Анна", registry=url).ask("add_note", object="Счёт", note="проверено")
    assert "Анна: проверено" in Agent("registry", registry=url).ask("get_history")


def test_a_character_that_the_database_lacks_is_refused_and_not_replaced(postgres):
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    refusal = Agent("registry", registry=postgres.url("latin")).refusal("add_note", object="A", note="проверено")
    assert refusal.startswith("Nothing was written")
    assert "whose encoding is UTF8" in refusal


def test_rows_restored_into_the_same_tables_are_noticed(anna, sql):
    anna.ask("claim_object", object="A")
    anna.ask("list_objects")
    sql.execute("SET session_replication_role = replica")  # As `pg_restore --disable-triggers` does: no history.
    sql.execute("DELETE FROM bearings.changes; DELETE FROM bearings.commits; DELETE FROM bearings.records")
    listing = anna.ask("list_objects")
    assert listing.startswith("0 objects")
    assert "history was replaced" in listing
