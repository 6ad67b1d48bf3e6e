"""SQL dialects: their names, and the signs by which a file shows that it is in another."""

import re
from typing import TYPE_CHECKING

from bearings.errors import UserError
from bearings.names import suggestion

if TYPE_CHECKING:
    from sqlglot import Dialect

DEFAULT = "postgres"
TRANSACT_SQL = ("tsql", "fabric")
MYSQL_FAMILY = ("mysql", "doris", "starrocks", "singlestore")

_OTHER_NAMES = {
    **dict.fromkeys(["postgresql", "pg", "pgsql", "plpgsql", "greenplum"], "postgres"),
    **dict.fromkeys(["mssql", "sqlserver", "transactsql", "synapse"], "tsql"),
    **dict.fromkeys(["saphana", "sqlscript"], "hana"),
    "plsql": "oracle",
    "mariadb": "mysql",
    "sparksql": "spark",
}

# For each dialect: the others in which its signs are at home too, and the signs.
_SIGNS = {
    "tsql": (
        (*TRANSACT_SQL, "redshift", "snowflake", "teradata"),
        r"^[ \t]*GO[ \t]*$|\bSET\s+NOCOUNT\b|\bBEGIN\s+TRY\b|\bDECLARE\s+@\w|\(NOLOCK\)|\[\w+\]\.\[\w"
        r"|\bCREATE\s+OR\s+ALTER\s+PROC|\b(?:FROM|JOIN|INTO)\s+(?:\[[^\W\d]|#\w)|\bSELECT\s+TOP\s+\d",
    ),
    "oracle": (
        ("exasol", "redshift", "snowflake"),
        r"\bVARCHAR2\b|\bPACKAGE\s+BODY\b|\bDBMS_\w+\.|\(\+\)|\bBULK\s+COLLECT\b|\bEND;\s*^/$",
    ),
    "bigquery": ((), r"\b(?:FROM|JOIN|TABLE|VIEW|INTO)\s+`[\w-]+\.[\w.-]+`"),
    "mysql": (
        (*MYSQL_FAMILY, "bigquery", "hive", "spark", "spark2", "databricks", "clickhouse", "sqlite", "athena", "drill"),
        r"^DELIMITER\s+[$/;]|\bENGINE\s*=\s*(?:INNODB|MYISAM)|\b(?:FROM|JOIN|TABLE|VIEW|INTO)\s+`\w+`",
    ),
    "snowflake": ((), r"\bLATERAL\s+FLATTEN\b|\b(?:USE|CREATE)\s+WAREHOUSE\b|\bTIMESTAMP_[NL]TZ\b|\bTRANSIENT\s+TABLE"),
    "postgres": (("redshift", "materialize", "risingwave"), r"\bLANGUAGE\s+'?PLPGSQL\b|\bDO\s+\$\w*\$"),
}
_HANA_SIGNS = ("SQLSCRIPT", "COLUMN TABLE", "FROM DUMMY", "FROM :", "WITH HINT", "_SYS_BIC", "UPSERT ")
_REMARKS = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^'\n]*'", re.DOTALL)


def dialect_named(setting: str) -> str:
    """The usual name of the dialect in the settings."""
    from sqlglot.dialects.dialect import Dialects

    name = re.sub(r"[\W_]", "", setting.lower()) or DEFAULT
    known = sorted(["hana", *(dialect.value for dialect in Dialects if dialect.value)])
    if (name := _OTHER_NAMES.get(name, name)) not in known:
        hint = suggestion(name, known)
        raise UserError(f"Unknown SQL dialect '{setting}' in bearings.yaml.{hint} The dialects: {', '.join(known)}.")
    return name


def grammar_of(dialect: str) -> "Dialect":
    """sqlglot has none for HANA, whose queries are near enough to those of Postgres."""
    from sqlglot import Dialect

    return Dialect.get_or_raise(DEFAULT if dialect == "hana" else dialect)


def other_dialect(text: str, dialect: str) -> str:
    """The dialect that the text seems to be in, or "dbt" for a dbt model; empty if nothing speaks against `dialect`."""
    if re.search(r"\{\{\s*(?:ref|source)\s*\(", text):
        return "dbt"
    code = _REMARKS.sub(" ", text).upper()
    if dialect == "hana" or (dialect == DEFAULT and any(sign in code for sign in _HANA_SIGNS)):
        return ""  # The default reads it, and it has T-SQL's #tables and TOP.
    for name, (relatives, signs) in _SIGNS.items():
        if dialect not in (name, *relatives) and re.search(signs, code, re.MULTILINE):
            return name
    return ""
