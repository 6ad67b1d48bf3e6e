import pytest

from bearings.errors import UserError
from bearings_graph.model import Graph
from bearings_graph.reading import Link, Reading
from bearings_graph.selectors import select

LINKS = [("A", "B"), ("B", "C"), ("C", "D"), ("stg_x", "C"), ("C++", "a, b"), ("[t]*", "Счёт"), ("[t]x", "2+D")]
GRAPH = Graph([Reading("test", "sheet", links=[Link(source, target, "test") for source, target in LINKS])])


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        (" c ", ["C"]),
        ("+C", ["A", "B", "C", "stg_x"]),
        ("B+", ["B", "C", "D"]),
        ("1+C", ["B", "C", "stg_x"]),
        ("A+1", ["A", "B"]),
        ("1+B+1", ["A", "B", "C"]),
        ("STG_*+, A,", ["A", "C", "D", "stg_x"]),
        ("?", ["A", "B", "C", "D"]),
        ("СЧЕ\u0308Т", ["Счёт"]),
        ("[t]?", ["[t]*", "[t]x"]),
    ],
)
def test_the_syntax(selector, expected):
    assert sorted(GRAPH.named(select(selector, GRAPH))) == expected


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("C++", ["C++"]),
        ("C+++", ["C++", "a, b"]),
        ("D, +a, b", ["C++", "D", "a, b"]),
        ("[t]*", ["[t]*"]),
        ("2+D", ["2+D"]),
    ],
)
def test_an_existing_name_wins_over_the_syntax(selector, expected):
    assert sorted(GRAPH.named(select(selector, GRAPH))) == expected


@pytest.mark.parametrize(
    ("selector", "message"), [("A, +stg_y", "'stg_y'. Did you mean stg_x?"), ("z*", "Nothing matches"), (",", "empty")]
)
def test_a_part_that_matches_nothing_is_an_error(selector, message):
    with pytest.raises(UserError, match=message):
        select(selector, GRAPH)


SMALL = Graph(
    [
        Reading(
            "test",
            "sap",
            links=[Link(*pair, "test") for pair in [("A", "B"), ("B", "C"), ("X", "C"), ("C", "C"), ("!A", "is:leaf")]],
            table_kinds={"C": "query", "A": "datasource"},
        )
    ]
)


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("is:root", ["!A", "A", "X"]),
        ("IS: Leaf", ["C", "is:leaf"]),
        ("kind:Query", ["C"]),
        ("kind:datasource+1", ["A", "B"]),
        ("+C, !is:root", ["B", "C"]),
        ("!is:root, +C", ["B", "C"]),
        ("! +C", ["!A", "is:leaf"]),
        ("!?, !!A", ["is:leaf"]),
        ("kind:cube", []),
        ("+kind:cube", []),
        ("B, !B", []),
        ("!A", ["!A"]),
        ("is:leaf", ["is:leaf"]),
    ],
)
def test_filters_and_exclusions(selector, expected):
    assert sorted(SMALL.named(select(selector, SMALL))) == expected


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        ("+C, !Z", "Nothing matches 'Z'"),
        ("+C, !z*", r"Nothing matches 'z\*'"),
        ("is:first", "Use is:root or is:leaf"),
        ("kind:", "Nothing matches 'kind:'"),
        ("owner:olga", "owner: works only in the `select` of the registry's tools"),
    ],
)
def test_a_mistyped_filter_or_exclusion_is_refused(selector, message):
    with pytest.raises(UserError, match=message):
        select(selector, SMALL)
