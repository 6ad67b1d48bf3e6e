import json
from pathlib import Path

import pytest

from bearings.errors import UserError
from bearings_graph.reading import Column
from tests.shared.graph.code_files import links, read, right_answer


def node(node_id, *parents, **fields):
    kind, package, *names = node_id.split(".")
    source = {"source_name": names.pop(0)} if kind == "source" else {"depends_on": {"nodes": list(parents)}}
    return node_id, {"resource_type": kind, "package_name": package, "name": names[0], **source, **fields}


def read_manifest(*nodes, schema="manifest/v12"):
    manifest = {"metadata": {"dbt_schema_version": f"https://schemas.getdbt.com/dbt/{schema}.json"}, "nodes": {}}
    for node_id, fields in nodes:
        section = {"source": "sources", "function": "functions"}.get(node_id.split(".")[0], "nodes")
        manifest.setdefault(section, {})[node_id] = fields
    Path("any name.json").write_text(json.dumps(manifest, indent=1), encoding="utf-8-sig")
    return read("any name.json")


@pytest.mark.parametrize("schema", ["manifest/v1", "manifest/v12"])
def test_models_seeds_snapshots_and_sources_are_tables_and_nothing_else_is(schema):
    reading = read_manifest(
        node("source.p.erp.orders", description="As SAP\nsends them"),
        node("seed.p.codes", depends_on={"macros": []}),
        node("model.p.orders", "source.p.erp.orders", "metric.p.m", original_file_path="models\\orders.sql"),
        node("snapshot.p.history", "model.p.orders"),
        node("test.p.unique", "model.p.orders"),
        node("analysis.p.look", "model.p.orders"),
        schema=schema,
    )
    assert links(reading) == {"erp.orders>orders", "orders>history"}
    assert reading.tables == {"codes": "", "orders": "", "history": "", "erp.orders": "As SAP sends them"}
    assert reading.links[0].origin == "any name.json, models/orders.sql"
    assert reading.unread == []


def test_names_are_qualified_only_where_they_collide():
    reading = read_manifest(
        *map(node, ["model.a.alone", "model.a.twice", "model.b.twice", "source.a.s.t", "source.b.s.t"]),
        *map(node, ["model.a.kind", "snapshot.a.kind", "model.a.case", "model.a.CASE"]),
        node("model.a.dim.v1", version=1, latest_version=2),
        node("model.a.dim.v2", version=2, latest_version=2),
    )
    assert set(reading.tables) == {
        *("alone", "a.twice", "b.twice", "a.s.t", "b.s.t", "model.a.kind", "snapshot.a.kind"),
        *("model.a.CASE (1)", "model.a.case (3)", "dim.v1", "dim"),
    }


def test_a_function_passes_its_tables_on():
    reading = read_manifest(node("model.p.a"), node("function.p.f", "model.p.a"), node("model.p.t", "function.p.f"))
    assert links(reading) == {"a>t"}


def test_a_damaged_node_and_a_missing_parent_are_reported():
    reading = read_manifest(
        node("model.p.a", name=None), node("model.p.b"), node("model.p.t", "model.p.a", "model.p.b")
    )
    assert links(reading) == {"b>t"}
    assert "model.p.a: its name is missing" in reading.unread[0]
    assert "t depends on model.p.a" in reading.unread[1]


def test_another_file_of_dbt_is_refused_by_name():
    with pytest.raises(UserError, match=r"catalog file.*manifest\.json"):
        read_manifest(schema="catalog/v1")


@pytest.mark.parametrize("name", ["jaffle_1_12", "shopify_2025"])
def test_a_real_manifest_gives_its_right_answer(real_data, name):
    file = real_data / "dbt" / f"{name}.json"
    expected = {">".join(node_id.split(".", 2)[2] for node_id in link.split(">")) for link in right_answer(file)}
    reading = read(file)
    assert (links(reading), reading.unread) == (expected, [])


def test_columns_keep_their_descriptions_and_odd_ones_cost_no_link():
    columns = {"id": {"name": "id", "description": "The\norder", "data_type": "int"}, "odd": None}
    reading = read_manifest(node("model.p.a", columns=columns), node("model.p.b", "model.p.a", columns=[1]))
    assert reading.details["a"].columns == [Column("id", "int", description="The order")]
    assert links(reading) == {"a>b"}
