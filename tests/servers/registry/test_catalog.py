from hypothesis import given, settings
from hypothesis import strategies as st

from tests.servers.registry.conftest import Team
from tests.support.running import Agent

NAMES = st.sampled_from(["A", "B", "E", "OLD"])
RECORDS = st.none() | st.fixed_dictionaries(
    {"name": NAMES, "status": st.sampled_from(["todo", "finished", '"broken'])},
    optional={"aliases": NAMES, "pg_object": NAMES},
)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["a.yaml", "B.yaml", "x.yaml"]), RECORDS), min_size=2, max_size=8))
def test_a_server_that_followed_every_edit_answers_as_a_new_one_does(tmp_path_factory, edits):
    team = Team(tmp_path_factory.mktemp("team"))
    for file, record in edits:
        if record:
            team.write(file=file, **record)
        else:
            (team.records / file).unlink(missing_ok=True)
        new = Agent("registry", config=team.folder)
        assert team.anna.ask("list_objects", format="mermaid") == new.ask("list_objects", format="mermaid")
