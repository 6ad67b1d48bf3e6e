"""The columns that CREATE TABLE, ALTER TABLE and COMMENT ON COLUMN declare."""

from bearings.names import key_of, tidy
from bearings_graph.reading import Column
from bearings_graph.sql.definitions import query_start
from bearings_graph.sql.tokens import Tokens, find, inside_brackets, name_at, says, separated, text_of, word

_CONSTRAINT = r"CONSTRAINT|PRIMARY KEY|FOREIGN KEY|UNIQUE|CHECK|EXCLUDE|PERIOD FOR|PARTITION|INDEX|KEY (?:\? )?\("
_ENDS_A_TYPE = {
    *("NOT", "NULL", "DEFAULT", "PRIMARY", "UNIQUE", "REFERENCES", "CHECK", "CONSTRAINT", "COLLATE", "COMMENT"),
    *("GENERATED", "IDENTITY", "AUTO_INCREMENT", "AS", "ENCODE", "OPTIONS"),
}


def declared_columns(statements: list[Tokens], others: list[Column]) -> list[Column]:
    """Of one table. `others` are known from its queries, and `*` stands for any that are not known."""
    columns: dict[str, Column] = {}
    created = [each for each in statements if word(each, 0) in ("CREATE", "DECLARE") and query_start(each) is None]
    for tokens in created[-1:]:
        if says(tokens, (start := find(tokens, {"("})) - 2, r"(?:\.|TABLE|EXISTS|\S+ TABLE)"):
            for item in separated(inside_brackets(tokens, start)):
                _add(columns, item)
    for column in others:
        columns.setdefault(key_of(column.name), column)
    for tokens in statements:
        if says(tokens, 0, "ALTER TABLE"):
            for action in separated(tokens[find(tokens, {"ADD", "DROP", "RENAME"}) :]):
                _alter(columns, action)
        elif says(tokens, 0, "COMMENT ON COLUMN") and tokens[-1].kind == "string":
            name = name_at(tokens, 3)[0].rpartition(".")[2]
            columns[key_of(name)] = columns.get(key_of(name), Column(name))._replace(description=tidy(tokens[-1].value))
    return list(columns.values())


def _add(columns: dict[str, Column], item: Tokens) -> None:
    key = find(item, {"PRIMARY"})
    if word(item, 0) == "LIKE":
        columns["*"] = Column("*")
    elif says(item, 0, _CONSTRAINT):
        for name in (key_of(each[0].value) for each in separated(inside_brackets(item, find(item, {"("}, key)))):
            if name in columns:
                columns[name] = columns[name]._replace(is_key=True)
    elif item and item[0].is_name:
        comment = find(item, {"COMMENT"}, 1) + 1
        description = tidy(item[comment].value) if word(item, comment) == "'" else ""
        data_type = text_of(item[1 : find(item, _ENDS_A_TYPE, 1)])
        columns[key_of(item[0].value)] = Column(item[0].value, data_type, key < len(item), description)


def _alter(columns: dict[str, Column], action: Tokens) -> None:
    verb, start = word(action, 0), 1
    while word(action, start) in ("COLUMN", "IF", "NOT", "EXISTS"):
        start += 1
    items = list(separated(inside_brackets(action, start))) if word(action, start) == "(" else [action[start:]]
    for item in filter(None, items):
        key = key_of(item[0].value)
        if verb == "ADD":
            _add(columns, item)
        elif verb == "DROP":
            columns.pop(key, None)
        elif verb == "RENAME" and key in columns and says(item, 1, r"TO \S+"):
            renamed = [each._replace(name=item[2].value) if old == key else each for old, each in columns.items()]
            columns.clear()
            columns.update((key_of(each.name), each) for each in renamed)
