"""`bearings verify`."""

import math
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from bearings.errors import UserError
from bearings.paths import typed_path
from bearings.settings.flags import Settings
from bearings.tools.call import Call
from bearings.wording import counted, listed
from bearings.workspace import Workspace
from bearings_cli.options import with_settings
from bearings_cli.outputs import check_is_no_input
from bearings_cli.terminal import long_call
from bearings_registry.api import NO_EXTRACT, Finding, Item, Registry, to_verify, verified
from bearings_tables.writing import write_table

_ACCEPTED = ("match", "partial", NO_EXTRACT)
_VERDICT_COLUMNS = ("rows", "missing", "extra", "changed", "table", "extract", "at")
_HEADER = ("object", "result", *_VERDICT_COLUMNS, "details")


@click.command()
@click.argument("selector", metavar="[SELECT]", default="")
@click.option("--report", metavar="FILE", help="Also write a row for each object to an .xlsx or .csv file.")
@with_settings
def verify(settings: Settings, selector: str, report: str | None) -> None:
    """Compare tables with their SAP extracts, and record the verdicts.

    Checks every finished object, or those of SELECT. The exit status is 1 if any differs, has no table, or could not
    be checked.
    """
    workspace = Workspace(settings)
    with long_call(settings, "Reading the registry") as call, workspace.shared(Registry).reading(call) as plan:
        items, notices = to_verify(plan, selector, call.user), plan.notices
    if report:
        _check_report(settings, report)
    findings = list(_checked(workspace, items))
    if unproven := [finding.name for finding in findings if finding.result == NO_EXTRACT]:
        click.echo(f"No extract, so only checked to exist: {listed(unproven, len(unproven), sys.maxsize)}")
    counts = Counter(finding.result for finding in findings).most_common()
    totals = ", ".join(f"{count} {result}" for result, count in counts) or "nothing to verify"
    click.echo(f"{counted(len(findings), 'object')}: {totals}")
    if report:
        _write_report(report, findings)
    for notice in notices:
        click.echo(notice, err=True)
    raise SystemExit(int(any(finding.result not in _ACCEPTED for finding in findings)))


def _checked(workspace: Workspace, items: Sequence[Item]) -> Iterator[Finding]:
    """Prints each finding as it comes, above a progress bar if there is a terminal."""
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    console, user = Console(stderr=True), workspace.settings.user_name()
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty(), disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=len(items))
        for item in items:

            def report(progress: str, name: str = item.name) -> None:
                bar.update(task, description=f"{name}: {progress}")

            finding = verified(workspace, item, Call(user, deadline=math.inf, report=report))
            if finding.result != NO_EXTRACT:
                print(f"{finding.name}: {finding.headline}", *finding.details, sep="\n  ", flush=True)
            bar.advance(task)
            yield finding


def _check_report(settings: Settings, file: str) -> None:
    """A mistyped path should fail now, and not after hours of work."""
    check_is_no_input(settings, file)
    path = typed_path(file)
    if path.suffix.lower() not in {".xlsx", ".csv"} or not path.parent.is_dir():
        raise UserError(f"Cannot write {file}. --report takes an .xlsx or .csv file in a folder that exists.")


def _write_report(file: str, findings: Sequence[Finding]) -> None:
    rows = (
        [
            finding.name,
            finding.result,
            *(getattr(finding.verdict, column) if finding.verdict else "" for column in _VERDICT_COLUMNS),
            "\n".join([finding.headline, *finding.details]),
        ]
        for finding in findings
    )
    write_table(file, "Verification", _HEADER, rows)
