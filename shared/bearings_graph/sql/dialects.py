"""SQL dialects: their names, their temp tables, and the signs by which a file shows that it is in another."""

import re

from bearings.errors import UserError
from bearings.names import suggestion

DEFAULT = "postgres"
TRANSACT_SQL = ("tsql", "fabric")
MYSQL_FAMILY = ("mysql", "doris", "starrocks", "singlestore")

_OTHER_NAMES = {
    **dict.fromkeys(["postgresql", "pg", "pgsql", "plpgsql", "greenplum"], "postgres"),
    **dict.fromkeys(["mssql", "sqlserver", "transactsql", "synapse"], "tsql"),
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
        r"^DELIMITER\s+[$/;]|\bENGINE\s*=\s*(?:InnoDB|MyISAM)|\b(?:FROM|JOIN|TABLE|VIEW|INTO)\s+`\w+`",
    ),
    "snowflake": ((), r"\bLATERAL\s+FLATTEN\b|\b(?:USE|CREATE)\s+WAREHOUSE\b|\bTIMESTAMP_[NL]TZ\b|\bTRANSIENT\s+TABLE"),
    "postgres": (("redshift", "materialize", "risingwave"), r"\bLANGUAGE\s+'?plpgsql\b|\bDO\s+\$\w*\$"),
}
_REMARKS = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^'\n]*'", re.DOTALL)


def dialect_named(setting: str) -> str:
    """sqlglot's name for the dialect in the settings."""
    from sqlglot.dialects.dialect import Dialects

    name = re.sub(r"[\W_]", "", setting.lower()) or DEFAULT
    known = sorted(dialect.value for dialect in Dialects if dialect.value)
    if (name := _OTHER_NAMES.get(name, name)) not in known:
        hint = suggestion(name, known)
        raise UserError(f"Unknown SQL dialect '{setting}' in bearings.yaml.{hint} The dialects: {', '.join(known)}.")
    return name


def is_temporary_name(name: str) -> bool:
    """Whether the name alone makes it a temp table."""
    return name.lower().startswith(("#", "pg_temp.")) or ".#" in name


def other_dialect(text: str, dialect: str) -> str:
    """The dialect that the text seems to be in, or "dbt" for a dbt model; empty if nothing speaks against `dialect`."""
    if re.search(r"\{\{\s*(?:ref|source)\s*\(", text):
        return "dbt"
    code = _REMARKS.sub(" ", text)
    for name, (relatives, signs) in _SIGNS.items():
        if dialect not in (name, *relatives) and re.search(signs, code, re.IGNORECASE | re.MULTILINE):
            return name
    return ""
