"""From a function's signature to a flat JSON schema, and from what hosts really send to its arguments."""

import inspect
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from bearings.errors import UserError
from bearings.names import key_of, suggestion
from bearings.wording import shortened

# In `Annotated`, marks optional text in which "null" is a word; elsewhere it is how some hosts say "absent".
FREE_TEXT = object()
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: "_Kind"
    required: bool
    description: str
    choices: Sequence[str]
    free_text: bool

    @classmethod
    def of(cls, parameter: inspect.Parameter) -> "Parameter":
        """Understands str, int, bool, list[str], dict[str, str] and Literal; `Annotated` text describes it."""
        hint, *extras = (
            get_args(parameter.annotation) if _is(parameter.annotation, Annotated) else [parameter.annotation]
        )
        if _is(hint, Union, UnionType):
            (hint,) = set(get_args(hint)) - {NoneType}
        choices = get_args(hint) if _is(hint, Literal) else ()
        return cls(
            name=parameter.name,
            kind=_KINDS[str if choices else get_origin(hint) or hint],
            required=parameter.default is inspect.Parameter.empty,
            description=next((extra for extra in extras if isinstance(extra, str)), ""),
            choices=choices,
            free_text=FREE_TEXT in extras,
        )

    def schema(self, choices: Sequence[str] = ()) -> dict[str, Any]:
        extras = {"enum": list(choices or self.choices), "description": self.description}
        return {**self.kind.schema, **{key: value for key, value in extras.items() if value}}

    def is_absent(self, value: object) -> bool:
        if isinstance(value, str):
            return not value.strip() or (value == "null" and not self.required and not self.free_text)
        return value is None

    def convert(self, value: object) -> Any:
        try:
            converted = self.kind.convert(value)
            return {key_of(choice): choice for choice in self.choices}[key_of(converted)] if self.choices else converted
        except (ValueError, KeyError, RecursionError):
            expected = f"one of {', '.join(self.choices)}" if self.choices else self.kind.expected
            given = shortened(json.dumps(value, ensure_ascii=False))
            raise UserError(f"{self.name} must be {expected}, not {given}.") from None


def bind(tool: str, parameters: Mapping[str, Parameter], given: Mapping[str, object]) -> dict[str, Any]:
    """The keyword arguments for a call; absent ones are left to the function's defaults."""
    takes = f"{tool} takes: {', '.join(parameters) or 'no arguments'}."
    for name in given:
        if name not in parameters:
            raise UserError(f"Unknown argument '{shortened(name)}'.{suggestion(name, parameters)} {takes}")
    present = {name: value for name, value in given.items() if not parameters[name].is_absent(value)}
    if missing := [name for name, parameter in parameters.items() if parameter.required and name not in present]:
        raise UserError(f"Missing or empty: {', '.join(missing)}. {takes}")
    return {name: parameters[name].convert(value) for name, value in present.items()}


def _is(hint: object, *origins: object) -> bool:
    return get_origin(hint) in origins


def _text(value: object) -> str:
    # A code such as 123 may arrive as a number. A fraction may already have lost digits, so it is refused.
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError
    # Half a character is marked as lost, like bytes that are not UTF-8, so that a tool can refuse to store it.
    return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", str(value))


def _integer(value: object) -> int:
    if not (whole := re.fullmatch(r"\s*([+-]?\d{1,18})(\.0*)?\s*", str(value))):
        raise ValueError
    return int(whole[1])


def _boolean(value: object) -> bool:
    return {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}[str(value).strip().lower()]


def _texts(value: object) -> list[str]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value, parse_float=str)
        except ValueError:
            if re.match(r"""\s*\[\s*["']""", value):
                raise
            return [value]  # A name such as [dbo].[Orders].
    return [_text(item) for item in value] if isinstance(value, list) else [_text(value)]


def _text_map(value: object) -> dict[str, str]:
    mapping = json.loads(value, parse_float=str) if isinstance(value, str) else value
    if not isinstance(mapping, dict):
        raise ValueError
    return {
        _text(key): "" if item is None else json.dumps(item) if isinstance(item, bool) else _text(item)
        for key, item in mapping.items()
    }


@dataclass(frozen=True)
class _Kind:
    schema: dict[str, Any]
    expected: str
    convert: Callable[[object], Any]


_KINDS: dict[object, _Kind] = {
    str: _Kind({"type": "string"}, "a string", _text),
    int: _Kind({"type": "integer"}, "a whole number", _integer),
    bool: _Kind({"type": "boolean"}, "true or false", _boolean),
    list: _Kind({"type": "array", "items": {"type": "string"}}, "a list of strings", _texts),
    dict: _Kind({"type": "object", "additionalProperties": {"type": "string"}}, "an object of strings", _text_map),
}
