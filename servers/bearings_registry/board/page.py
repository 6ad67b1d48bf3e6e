"""Puts the page's source files and the plan's data into one file."""

import base64
import hashlib
import json
import re
from pathlib import Path
from string import Template

from bearings.errors import UserError
from bearings.files import replacing
from bearings.paths import typed_path
from bearings_registry.board.snapshot import snapshot
from bearings_registry.plan import Plan

_WEB = Path(__file__).resolve().parent / "web"
_STYLES = ("theme", "frame", "overview", "list", "chain")
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def write_board(plan: Plan, path: Path) -> None:
    """The file is replaced whole or not at all."""
    if path.suffix.lower() not in {".html", ".htm"}:
        raise UserError(f"Cannot write {path}: name a .html file, such as board.html.")
    content = _page(plan).encode("utf-8", "replace")
    try:
        with replacing(typed_path(path).resolve()) as file:
            file.write(content)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Check the path and try again.") from error


def _page(plan: Plan) -> str:
    style = "\n".join(_source(_WEB / "styles" / f"{name}.css") for name in _STYLES)
    script = _bundled(_WEB / "scripts" / "main.js", set())
    # With no `<` in it, nothing in the data can end its script element.
    data = json.dumps(snapshot(plan), ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    policy = f"default-src 'none'; img-src data:; style-src {_fingerprint(style)}; script-src {_fingerprint(script)}"
    return Template(_source(_WEB / "page.html")).substitute(policy=policy, style=style, data=data, script=script)


def _bundled(module: Path, seen: set[Path]) -> str:
    """A module after all that it imports. They come to share one scope, so top-level names must differ."""
    if module in seen:
        return ""
    seen.add(module)
    source = _source(module)
    imported = [_bundled((module.parent / name).resolve(), seen) for name in _IMPORT.findall(source)]
    return "".join([*imported, _EXPORT.sub("", _IMPORT.sub("", source))])


def _source(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _fingerprint(source: str) -> str:
    """Lets the browser run this source and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
