"""The main job, from a ready host configuration to a finished table."""

import json
import shutil
import sysconfig
from contextlib import ExitStack

import pytest

from tests.contract.reference import ROOT
from tests.support.samples import write_record
from tests.support.wire import Host


@pytest.fixture
def servers(tmp_path, real_data):
    """The four entries of the Claude Desktop example, started with their placeholders filled in."""
    shutil.copy(real_data / "sheets/sap_bw.xlsx", tmp_path)
    (tmp_path / "bearings.yaml").write_text("registry: {path: status}\nlineage: [sap_bw.xlsx]", encoding="utf-8")
    entries = json.loads((ROOT / "configs/claude-desktop.json").read_text(encoding="utf-8"))["mcpServers"]
    program = shutil.which("bearings", path=sysconfig.get_path("scripts"))
    with ExitStack() as stack:
        yield {
            name.removeprefix("bearings-"): stack.enter_context(
                Host([program, *(argument.replace("/path/to/project", str(tmp_path)) for argument in entry["args"])])
            )
            for name, entry in entries.items()
        }


def test_an_agent_finds_claims_and_finishes_a_table_and_mistakes_stop_nothing(servers, tmp_path):
    lineage, registry = servers["lineage"], servers["registry"]
    assert ": 68 upstream tables" in lineage.ask("get_lineage", table="Z_ZM00061_Q011")
    assert "\n2LIS_13_VDITM | 307 downstream" in registry.ask("list_ready", select="+Z_ZM00061_Q011")
    assert registry.ask("claim_object", object="2LIS_13_VDITM").startswith("Claimed")
    assert "Now ready: ZC00206\n" in registry.ask("update_objects", objects=["2LIS_13_VDITM"], status="finished")
    assert servers["calculator"].ask("calculate", expression="0.1+0.2") == "0.3"
    assert "day, 20" in servers["context"].ask("get_current_date_time")

    write_record(tmp_path / "status", "KS00157", notes="[unclosed")
    for server, tool, arguments, way_out in [
        (lineage, "get_lineage", {"table": "2LIS_13_VDIMT"}, "Did you mean 2LIS_13_VDITM"),
        (lineage, "get_lineage", {"tabel": "2LIS_13_VDITM"}, "Did you mean table?"),
        (registry, "update_objects", {"objects": ["ZC00206"], "status": "done"}, "The statuses are: todo"),
        (registry, "claim_object", {"object": "KS00157"}, "Fix ks00157.yaml, line 2"),
    ]:
        text, is_error = server.call(tool, **arguments)
        assert is_error
        assert way_out in text
    assert "\nZC00206 | " in registry.ask("list_ready", select="2LIS_13_VDITM+1")
