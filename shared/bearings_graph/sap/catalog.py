"""The SAP tables that are read: the fields that tell each from the others, and what it adds to the lineage."""

import re
from collections.abc import Collection
from typing import NamedTuple

TEXT_FIELDS = "TXTLG TXTMD TXTSH"  # The fullest first.
_TEXTS = f"LANGU {TEXT_FIELDS}"


class Table(NamedTuple):
    name: str
    required: str  # Field names, between spaces.
    optional: str = ""
    adds: str = ""  # Empty for a table that is not worth asking for.
    serves: str = ""  # The table or kind of object without which it adds nothing.
    aliases: str = ""  # Tables that have the same fields, and are as good.
    version: str = "OBJVERS"  # The field that is `A` in an active row.

    @property
    def fields(self) -> list[str]:
        return [*self.required.split(), *self.optional.split()]

    def missing_from(self, header: Collection[str]) -> list[str]:
        missing = [field for field in (self.version, *self.required.split()) if field not in header]
        has_text = any(field in header for field in TEXT_FIELDS.split())
        return [*missing, "TXTLG"] if self.optional == _TEXTS and not has_text else missing


_LOADS = [
    Table(
        "RSTRAN",
        "SOURCENAME TARGETNAME",
        "TRANID SOURCETYPE TARGETTYPE STARTROUTINE ENDROUTINE EXPERT GLBCODE GLBCODE2",
        "transformations",
    ),
    Table("RSUPDINFO", "UPDID ISOURCE INFOCUBE", "STARTROUTINE", "3.x update rules"),
    Table(
        "RSISOSMAP",
        "OLTPSOURCE LOGSYS ISOURCE ISTYPE",
        "TRANSTRU",
        "3.x transfer rules, and the providers behind 8X DataSources",
    ),
    Table("RSDCUBEMULTI", "INFOCUBE PARTCUBE", "", "the parts of MultiProviders"),
    Table("RSRREPDIR", "INFOCUBE COMPID", "COMPTYPE COMPUID", "queries"),
    Table("RSBSPOKE", "OHSOURCE OHDEST", f"INFOSPOKE OHSRCTYPE {_TEXTS}", "open hubs fed by InfoSpokes"),
    Table("RSBKDTP", "DTP SRC TGT", "SRCTP SRCTLOGO TGTTLOGO"),
]
_RULES = [
    Table("RSTRANFIELD", "TRANID RULEID PARAMTYPE FIELDNM", "KEYFLAG", "columns and field mappings", "RSTRAN"),
    Table("RSTRANRULE", "TRANID RULEID RULETYPE", "", "the type of each rule", "RSTRAN"),
    Table("RSAABAP", "CODEID LINE_NO LINE", "", "routine code, and the look-ups in it"),
    Table("RSTRANSTEPROUT", "TRANID RULEID CODEID", "", "field routines and formulas", "RSTRAN"),
    Table("RSUPDROUT", "UPDID CODEID", "ROUTINE ICIOBJNM", "the routines of update rules", "RSUPDINFO"),
    Table("RSTS", "TRANSTRU STARTROUTINE", "GLBCODE", "the start routines of transfer rules", "RSISOSMAP"),
    Table("RSTSRULES", "TRANSTRU IOBJNM CONVROUT_L", "", "the field routines of transfer rules", "RSISOSMAP"),
    Table("RSTRANSTEPCNST", "TRANID RULEID VALUE", "", "the values of constants", "RSTRAN"),
    Table("RSTRANSTEPMASTER", "TRANID RULEID IOBJNM", "", "look-ups of master data", "RSTRAN"),
    Table("RSTRANSTEPODSO", "TRANID RULEID ODSOBJECT", "", "look-ups of DataStores", "RSTRAN"),
    Table("RSTRANSTEPADSO", "TRANID RULEID ADSONM", "", "look-ups of advanced DataStores", "adso"),
]
_FIELDS = [
    Table("RSDODSOIOBJ", "ODSOBJECT POSIT IOBJNM", "KEYFLAG", "all columns and keys of DataStores", "datastore"),
    Table(
        "RSDSSEGFD",
        "DATASOURCE LOGSYS POSIT FIELDNM DATATYPE",
        "KEYFIELD LENG DECIMALS",
        "columns, keys and types of DataSources",
        "datasource",
    ),
    Table(
        "RSDSSEGFDT", "DATASOURCE LOGSYS POSIT FIELDNM", _TEXTS, "descriptions of DataSources' columns", "datasource"
    ),
    Table("DD03L", "TABNAME FIELDNAME POSITION", "KEYFLAG DATATYPE LENG DECIMALS", "column types", version="AS4LOCAL"),
]
_DESCRIPTIONS = [
    Table("RSDODSOT", "ODSOBJECT", _TEXTS, "descriptions of DataStores", "datastore", "RSDODSO"),
    Table("RSOADSOT", "ADSONM DESCRIPTION", "LANGU COLNAME", "descriptions of advanced DataStores", "adso"),
    Table("RSDCUBET", "INFOCUBE", _TEXTS, "descriptions of cubes and MultiProviders", "cube", "RSDCUBE"),
    Table("RSDIOBJT", "IOBJNM", _TEXTS, "descriptions of InfoObjects and columns", "", "RSDIOBJ"),
    Table("RSDST", "DATASOURCE LOGSYS", _TEXTS, "descriptions of DataSources", "datasource", "RSDS"),
    Table("RSIST", "ISOURCE", _TEXTS, "descriptions of InfoSources", "infosource", "RSIS RSKSNEW RSKSNEWT"),
    Table("RSBOHDESTT", "OHDEST", _TEXTS, "descriptions of open hubs", "openhub", "RSBOHDEST"),
    Table("RSZELTDIR", "ELTUID MAPNAME", _TEXTS),
    Table("RSZELTTXT", "ELTUID", _TEXTS, "descriptions of queries", "query"),
]
TABLES = [*_LOADS, *_RULES, *_FIELDS, *_DESCRIPTIONS]
# Tables that are not read have the same fields as these: RSAABAPINV those of RSAABAP, and many a name and a text.
_COMMONPLACE = [*_DESCRIPTIONS, *(table for table in _RULES if table.name.startswith(("RSTRANSTEP", "RSAABAP")))]
_BY_NAME = {name: table for table in TABLES for name in (table.name, *table.aliases.split())}
_TABLE_NAME = re.compile(r"(?<![A-Z0-9])(?:RS[A-Z]{2,}|DD\d\d[A-Z])(?![A-Z])")


def table_named(label: str) -> Table | None:
    """The table that the name of a file or sheet speaks of, as in `rstran_2026.txt`."""
    return next((_BY_NAME[word] for word in _TABLE_NAME.findall(label.upper()) if word in _BY_NAME), None)


def table_nearly_with(header: Collection[str]) -> Table | None:
    """The table of loads that this must be an export of, though one of its fields was left out."""
    nearly = (table for table in _LOADS if len(table.missing_from(header)) == 1)
    return next((table for table in nearly if sum(field in header for field in table.fields) >= 4), None)


def table_with(header: Collection[str], label: str) -> Table | None:
    """The table that has these fields. Where several have, the name of the file decides, then the closest fit."""
    fitting = [table for table in TABLES if not table.missing_from(header)]
    if (named := table_named(label)) in fitting:
        return named
    if _TABLE_NAME.search(label.upper()) and not named:
        fitting = [table for table in fitting if table not in _COMMONPLACE]
    elif "POSIT" in header:  # The texts of an object's fields, and not its own.
        fitting = [table for table in fitting if table not in _DESCRIPTIONS]
    return max(fitting, key=lambda table: (table in _LOADS, len(table.required.split())), default=None)
