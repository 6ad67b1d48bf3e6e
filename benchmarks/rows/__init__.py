"""One module for each kind of work. Its `measure(lab)` yields the rows of the report."""
