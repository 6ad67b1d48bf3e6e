"""Tables of expressions with their replies."""

import pytest


def cases(table):
    """Runs a test with `expression` and `expected` from each line of `expression => expected`."""
    rows = [[cell.strip() for cell in line.split(" => ")] for line in table.splitlines() if line.strip()]
    return pytest.mark.parametrize(("expression", "expected"), rows, ids=[row[0] for row in rows])
