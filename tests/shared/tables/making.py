"""Makes workbooks of each format from `{sheet name: rows}`. Merged ranges are `{sheet name: ["A2:A3"]}`."""

import struct
import zipfile

import openpyxl
import xlwt
from odf import opendocument, style, table, text
from openpyxl.utils import range_boundaries


def xlsx(path, sheets, merged=None, hidden=(), edit=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
        for cells in (merged or {}).get(name, ()):
            sheet.merge_cells(cells)
    if edit:
        edit(book.worksheets[0])
    book.save(path)
    return path


def xls(path, sheets, merged=None, hidden=()):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        for top, left, value in _filled(rows):
            sheet.write(top, left, value)
        sheet.merged_ranges.extend(_spans(merged, name))
    book.save(path)
    return path


def ods(path, sheets, merged=None, hidden=()):
    book = opendocument.OpenDocumentSpreadsheet()
    unseen = style.Style(name="unseen", family="table")
    unseen.addElement(style.TableProperties(display="false"))
    book.automaticstyles.addElement(unseen)
    for name, rows in sheets.items():
        sheet = table.Table(name=name, **({"stylename": unseen} if name in hidden else {}))
        spans = {(top, left): (bottom - top + 1, right - left + 1) for top, bottom, left, right in _spans(merged, name)}
        for top, values in enumerate(rows):
            row = table.TableRow()
            for left, value in enumerate(values):
                down, across = spans.get((top, left), (1, 1))
                kind = {"valuetype": "string"} if isinstance(value, str) else {"valuetype": "float", "value": value}
                cell = table.TableCell(numberrowsspanned=down, numbercolumnsspanned=across, **kind)
                for line in str(value).splitlines():
                    cell.addElement(text.P(text=line))
                row.addElement(cell)
            row.addElement(table.TableCell(numbercolumnsrepeated=16_000))
            sheet.addElement(row)
        rest = table.TableRow(numberrowsrepeated=1_000_000)
        rest.addElement(table.TableCell(numbercolumnsrepeated=16_384))
        sheet.addElement(rest)
        book.spreadsheet.addElement(sheet)
    book.save(str(path))
    return path


def xlsb(path, sheets, merged=None, hidden=()):
    """The fewest records of [MS-XLSB] that make a workbook."""
    bundle = [
        _record(156, struct.pack("<II", name in hidden, number) + _wide(f"rId{number}") + _wide(name))
        for number, name in enumerate(sheets, 1)
    ]
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{kind}/worksheet" Target="worksheets/sheet{n}.bin"/>'
        for n in range(1, len(sheets) + 1)
    )
    root = f'<Relationship Id="rId1" Type="{kind}/officeDocument" Target="xl/workbook.bin"/>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        archive.writestr("xl/workbook.bin", b"".join([_record(131), _record(143), *bundle, _record(144), _record(132)]))
        archive.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{links}</Relationships>")
        for number, (name, rows) in enumerate(sheets.items(), 1):
            records = [_record(129), _record(148, bytes(16)), _record(145)]
            for top, left, value in _filled(rows):
                records.append(_record(0, struct.pack("<I", top) + bytes(13)))
                cell = struct.pack("<II", left, 0)
                is_text = isinstance(value, str)
                records.append(
                    _record(6, cell + _wide(value)) if is_text else _record(5, cell + struct.pack("<d", value))
                )
            records += [_record(146), *(_record(176, struct.pack("<4I", *span)) for span in _spans(merged, name))]
            archive.writestr(f"xl/worksheets/sheet{number}.bin", b"".join([*records, _record(130)]))
    return path


MAKERS = {"xlsx": xlsx, "xlsm": xlsx, "xls": xls, "xlsb": xlsb, "ods": ods}


def rewritten(path, part, change):
    """Change the bytes of one part of a zipped workbook."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = change(parts.get(part, b""))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return path


def _filled(rows):
    return [(top, left, value) for top, row in enumerate(rows) for left, value in enumerate(row) if value != ""]


def _spans(merged, name):
    bounds = map(range_boundaries, (merged or {}).get(name, ()))
    return [(top - 1, bottom - 1, left - 1, right - 1) for left, top, right, bottom in bounds]


def _record(kind, body=b""):
    return _variable(kind) + _variable(len(body)) + body


def _variable(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _variable(number >> 7)


def _wide(string):
    return struct.pack("<I", len(string)) + string.encode("utf-16-le")
