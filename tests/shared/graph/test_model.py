from hypothesis import given
from hypothesis import strategies as st

from bearings_graph.model import Graph
from bearings_graph.reading import Link, Reading

TABLES = st.sampled_from("abcdefgh")


@given(st.lists(st.tuples(TABLES, TABLES), min_size=1, max_size=14))
def test_the_stored_waves_are_those_of_the_general_rule(pairs):
    graph = Graph([Reading("test", "sheet", [Link(*pair, "test") for pair in pairs])])
    assert graph.outline.waves == graph.waves(graph.names)
    for table in graph.names:
        chain = graph.upstream([table])
        assert graph.whole_chain_order(chain) == graph.load_order(chain)
        assert set(graph.units[graph.unit_number[table]]) == chain.keys() & graph.downstream([table]).keys()
