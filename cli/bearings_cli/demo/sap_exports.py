"""Made-up exports of SAP BW's metadata tables, for the made-up migration."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bearings.cache import digest

SHOWN = "ZSD_O30"  # Its routines read a table that the dependency sheet does not give it.
_SYSTEM = "ERPCLNT100"
_HEADERS = {
    "RSTRAN": "TRANID SOURCETYPE SOURCENAME TARGETTYPE TARGETNAME STARTROUTINE ENDROUTINE EXPERT GLBCODE GLBCODE2",
    "RSTRANRULE": "TRANID RULEID RULETYPE",
    "RSTRANFIELD": "TRANID RULEID PARAMTYPE FIELDNM KEYFLAG",
    "RSTRANSTEPCNST": "TRANID RULEID VALUE",
    "RSTRANSTEPMASTER": "TRANID RULEID IOBJNM",
    "RSTRANSTEPROUT": "TRANID RULEID CODEID",
    "RSAABAP": "CODEID LINE_NO LINE",
    "RSRREPDIR": "COMPID INFOCUBE COMPTYPE",
    "RSDIOBJT": "IOBJNM LANGU TXTLG",
}
_KEYS = ("0DOC_NUMBER", "0DOC_ITEM")
# Each column's field in a DataSource, and its description.
_COLUMNS = {
    "0DOC_NUMBER": ("BELNR", "Document number"),
    "0DOC_ITEM": ("POSNR", "Item"),
    "0CALDAY": ("BUDAT", "Posting date"),
    "0MATERIAL": ("MATNR", "Material"),
    "0CUSTOMER": ("KUNNR", "Customer"),
    "0VENDOR": ("LIFNR", "Supplier"),
    "0PLANT": ("WERKS", "Plant"),
    "0COMP_CODE": ("BUKRS", "Company code"),
    "0COSTCENTER": ("KOSTL", "Cost centre"),
    "0QUANTITY": ("MENGE", "Quantity"),
    "0AMOUNT": ("WRBTR", "Amount"),
}
_ATTRIBUTES = {
    "0MATERIAL": ("0MATL_GROUP", "Material group"),
    "0CUSTOMER": ("0CUST_GROUP", "Customer group"),
    "0VENDOR": ("0INDUSTRY", "Supplier's industry"),
    "0PLANT": ("0REGION", "Region"),
    "0COMP_CODE": ("0COUNTRY", "Country"),
    "0COSTCENTER": ("0PROFIT_CTR", "Profit centre"),
}
_OF_SHOWN = {"ZNET": "Amount after the rebate", "ZORIGIN": "Where the row came from"}
_START_ROUTINE = """\
* The rebate is the one agreed on the original order.
    SELECT doc_number doc_item /bic/zrebate
      FROM /bic/azsd_o0200 INTO TABLE gt_rebates
      FOR ALL ENTRIES IN SOURCE_PACKAGE
      WHERE doc_number = SOURCE_PACKAGE-doc_number.
    DELETE SOURCE_PACKAGE WHERE quantity = 0."""
_FIELD_ROUTINE = """\
    READ TABLE gt_rebates INTO DATA(ls_rebate) WITH KEY
      doc_number = SOURCE_FIELDS-doc_number
      doc_item = SOURCE_FIELDS-doc_item.
    RESULT = SOURCE_FIELDS-amount * ( 1 - ls_rebate-/bic/zrebate / 100 )."""


def write_exports(folder: Path, sources: Mapping[str, Sequence[str]]) -> None:
    """`sources` has every table of the migration, with the tables that it is loaded from, the main one first."""
    system = _System(sources)
    folder.mkdir(parents=True, exist_ok=True)
    for table, header in _HEADERS.items():
        key, *fields = header.split()
        rows = [(first, "A", *rest) for first, *rest in system.rows[table]]
        (folder / f"{table}.txt").write_text(as_sap_list([key, "OBJVERS", *fields], rows), encoding="utf-8")


def as_sap_list(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """As SE16 saves a table, unconverted."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    heading, *lines = ("|  " + "|".join(map(str.ljust, row, widths)) + "|" for row in [header, *rows])
    rule = "-" * len(heading)
    return "\n".join(["Dynamic List Display", rule, rule, heading, rule, *lines, rule, ""])


class _System:
    def __init__(self, sources: Mapping[str, Sequence[str]]) -> None:
        self._sources = sources
        self.rows: defaultdict[str, list[Sequence[str]]] = defaultdict(list)
        described = [*((name, text) for name, (_, text) in _COLUMNS.items()), *_ATTRIBUTES.values(), *_OF_SHOWN.items()]
        self.rows["RSDIOBJT"] += [(name, "E", text) for name, text in described]
        for target, its_sources in sources.items():
            if "_Q" in target:
                self.rows["RSRREPDIR"] += [(target, source, "REP") for source in its_sources]
                continue
            master_data = [source for source in its_sources if source in _ATTRIBUTES]
            for place, source in enumerate(source for source in its_sources if source not in master_data):
                self._transformation(source, target, () if place else master_data, target == SHOWN and not place)

    def _transformation(self, source: str, target: str, master_data: Iterable[str], has_routines: bool) -> None:
        id = _id(source, target)
        is_datasource = not self._sources[source]
        first_end = ("RSDS", f"{source:30}{_SYSTEM}") if is_datasource else (_type(source), source)
        start = self._code(_START_ROUTINE) if has_routines else ""
        self.rows["RSTRAN"].append((id, *first_end, _type(target), target, start, "", "", "", ""))
        fields = {column: field if is_datasource else column for column, (field, _) in _COLUMNS.items()}
        # Each rule's type, input and output, then the table that says more of it, and what that says.
        rules = [("DIRECT", field, column, "", "") for column, field in fields.items()]
        rules += [("MASTER", fields[name], _ATTRIBUTES[name][0], "MASTER", name) for name in master_data]
        if has_routines:
            rules += [("ROUTINE", "0AMOUNT", "ZNET", "ROUT", self._code(_FIELD_ROUTINE))]
            rules += [("CONSTANT", "", "ZORIGIN", "CNST", "ERP")]
        for number, (type, field, column, step, value) in enumerate(rules, 1):
            rule = (id, str(number))
            self.rows["RSTRANRULE"].append((*rule, type))
            self.rows["RSTRANFIELD"] += [(*rule, "0", field, "")] if field else []
            self.rows["RSTRANFIELD"].append((*rule, "1", column, "X" if column in _KEYS else ""))
            if step:
                self.rows[f"RSTRANSTEP{step}"].append((*rule, value))

    def _code(self, text: str) -> str:
        id = _id(text)
        self.rows["RSAABAP"] += [(id, str(number), line) for number, line in enumerate(text.split("\n"), 1)]
        return id


def _type(provider: str) -> str:
    return "CUBE" if provider.rstrip("0123456789").endswith("_C") else "ODSO"


def _id(*parts: str) -> str:
    return digest(*parts)[:25].upper()
