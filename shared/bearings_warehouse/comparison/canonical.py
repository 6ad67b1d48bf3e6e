"""Reads both sides as canonical text. How the extract writes its values is settled once, and never guessed."""

import re
from collections.abc import Sequence
from importlib.resources import files
from statistics import mode

from bearings.errors import UserError
from bearings_warehouse.comparison.columns import Pair, Plan
from bearings_warehouse.extracts import Extract
from bearings_warehouse.model import Kind
from bearings_warehouse.scratch import Scratch

_SAMPLE = 1_000
_UNCLEAR = r"[-+ ]*[1-9]\d{0,2}[.,]\d{3}[- ]*"
_SLASHED = r"^ *(\d\d?)[/-](\d\d?)[/-]\d{4}"
# For each kind, the macros of canonical.sql that read a value of the extract, and one of the table.
_READERS = {
    Kind.TEXT: ("plain_text({x})", "plain_text({x})"),
    Kind.OTHER: ("plain_text({x})", "plain_text({x})"),
    Kind.DECIMAL: ("written_decimal({x}, '{mark}')", "stored_decimal({x})"),
    Kind.FLOAT: ("written_float({x}, '{mark}')", "written_decimal({x}, '.')"),
    Kind.DATE: ("written_moment({x}, {month_first})", "coalesce({x}, '')"),
    Kind.TIMESTAMP: ("written_moment({x}, {month_first})", "stored_moment({x})"),
    Kind.TIME: ("written_time({x})", "coalesce({x}, '')"),
    Kind.BOOLEAN: ("written_truth({x}, {is_flag})", "stored_truth({x}, {is_flag})"),
    Kind.UUID: ("hexadecimal({x})", "hexadecimal({x})"),
    Kind.BYTES: ("hexadecimal({x})", "hexadecimal({x})"),
}


def readers_of(plan: Plan, extract: Extract, numbers: str, scratch: Scratch) -> tuple[str, str]:
    """The select lists over the extract's rows, and over the table's copy, which has a column for each pair."""
    scratch.run(files(__package__).joinpath("canonical.sql").read_text(encoding="utf-8"))
    formats = _Formats(extract, scratch)
    amounts = [pair for pair in plan.pairs if pair.column.kind.is_number and pair.position not in extract.typed]
    moments = [pair for pair in plan.pairs if pair.column.kind in (Kind.DATE, Kind.TIMESTAMP)]
    mark, month_first = formats.decimal_mark(amounts, numbers), formats.is_month_first(moments)
    written, stored = [], []
    for number, pair in enumerate(plan.pairs):
        options = {
            "mark": "." if pair.position in extract.typed else mark,
            "month_first": "NULL" if month_first is None else month_first,
            "is_flag": pair.column.kind is Kind.BOOLEAN and formats.is_flag(pair),
        }
        read_written, read_stored = _READERS[pair.column.kind]
        written.append(f"{read_written.format(x=f'c{pair.position}', **options)} AS {pair.sql}")
        stored.append(f"{read_stored.format(x=f'c{number}', **options)} AS {pair.sql}")
    return ", ".join(written), ", ".join(stored)


class _Formats:
    """A sample is enough: a later value in another format cannot be read, and so is a difference."""

    def __init__(self, extract: Extract, scratch: Scratch) -> None:
        self._extract, self._scratch = extract, scratch

    def decimal_mark(self, pairs: Sequence[Pair], numbers: str) -> str:
        point, comma = (f"fits(trim(value), number_form('{mark}'))" for mark in ".,")
        has_mark = "(contains(value, '.') OR contains(value, ','))"
        if not (marked := self._sample(pairs, f"{has_mark} AND ({point} OR {comma})")):
            return "."
        if marks := self._sample(pairs, f"{has_mark} AND {point} <> {comma}", f"if({point}, '.', ',')"):
            mark, unclear = mode(marks), [value.strip() for value in marked if re.fullmatch(_UNCLEAR, value)]
            # Against the setting, a few odd cells must not decide how the many are read.
            if numbers and numbers[-3] != mark and len(unclear) * 2 > len(marked):
                raise UserError(
                    f"The numbers of {self._extract.file} contradict `database.numbers`, {numbers}: some have "
                    f"'{mark}' before their decimals, so {unclear[0]} is ambiguous. Correct the file or the setting."
                )
            return mark
        if numbers:
            return numbers[-3]
        raise UserError(
            f"The numbers of {self._extract.file} are ambiguous: {marked[0].strip()} may have thousands or decimals. "
            'Set `database.numbers` in bearings.yaml to "1.234,56" or "1,234.56", as SAP writes them.'
        )

    def is_month_first(self, pairs: Sequence[Pair]) -> bool | None:
        """None where no date depends on it."""
        if not any(re.match(_SLASHED, value) for value in self._sample(pairs, "regexp_matches(value, '[1-9]')")):
            return None
        first, second = (f"try_cast(regexp_extract(value, '{_SLASHED}', {part}) AS INTEGER)" for part in (1, 2))
        if orders := self._sample(pairs, f"({first} > 12) <> ({second} > 12)", f"({second} > 12)::TEXT"):
            return mode(orders) == "true"
        if unclear := self._sample(pairs, f"{first} <> {second}"):
            raise UserError(
                f"The dates of {self._extract.file} are ambiguous: {unclear[0].strip()} may begin with the day or the "
                "month. Set the date format of the SAP user (transaction SU3, Defaults) to DD.MM.YYYY; export again."
            )
        return None

    def is_flag(self, pair: Pair) -> bool:
        if pair.position in self._extract.typed:
            return False
        return all(re.fullmatch(r"\s*[Xx]\s*", value) for value in self._sample([pair], "trim(value) <> ''"))

    def _sample(self, pairs: Sequence[Pair], condition: str, shown: str = "value") -> list[str]:
        """The first values of these columns that meet a condition, however far down they are."""
        if not pairs:
            return []
        columns = ", ".join(f"c{pair.position}" for pair in pairs)
        values = f"SELECT unnest([{columns}]) AS value FROM {self._extract.sql}"
        return [
            row[0] for row in self._scratch.run(f"SELECT {shown} FROM ({values}) WHERE {condition} LIMIT {_SAMPLE}")
        ]
