"""What the name of a routine says about it, where its code is not among the files."""

import re

_BUILT_IN = re.compile(
    r"sys\.|pg_catalog\.|(?:\w*\.)*(?:sp|xp)_(?:help|spaceused|refresh|recompile|\w+property)"
    r"|(?:\w+\.)?(?:dbms_|utl_|raise_|_?pg_|to_reg|quote_|jsonb?_|regexp_|xml|odci|string_(?:split|to)|ts_|st_"
    r"|series_generate|generate_(?:series|subscripts|\w*array)|read_(?:csv|parquet|(?:nd)?json|files))"
    r"|(?:.*\.)?(?:object_id|(?:set|next|curr)val|nodes|\w+_to_json|to_jsonb?|age|unnest|each|[sa]keys|svals"
    r"|aclexplode|flatten|split_to_table|generator|numbers|openxml|range)$",
    re.IGNORECASE,
)


def is_built_in(routine: str) -> bool:
    """Whether it is one of the database's own that sqlglot does not know, and that touches the rows of no table."""
    return bool(_BUILT_IN.match(routine))


def writes_messages(routine: str) -> bool:
    """Whether it only shows or stores the strings that it is given."""
    words = {each.lower() for each in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", routine)}
    is_shown = words & {"log", "logger", "print", "output", "raise", "debug", "trace", "message", "msg", "mail"}
    return bool(is_shown) and not words & {"load", "copy", "move", "swap", "run", "exec", "execute"}


def runs_strings(routine: str) -> bool:
    return bool(re.search(r"sp_msforeach|sp_sqlexec|exec_ddl_statement|dblink(?:_exec)?$", routine, re.IGNORECASE))
