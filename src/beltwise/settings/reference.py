"""Every setting with its default and meaning, for the commented site.toml and the manual."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import time
from inspect import cleandoc

from beltwise.settings import Settings
from beltwise_ml.settings import Section


@dataclass(frozen=True)
class Key:
    name: str
    default: str | None
    """As TOML. None where leaving the key out is the only way to get the default."""
    description: str


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    keys: list[Key]


def tables(section: Section | None = None, name: str = "") -> Iterator[Table]:
    """The tables of site.toml, top level first."""
    section = section or Settings()
    values = {key: getattr(section, key) for key in type(section).model_fields}
    plain = section.model_dump()
    keys = [
        Key(key, None if plain[key] is None else _toml(plain[key]), field.description or "")
        for key, field in type(section).model_fields.items()
        if not isinstance(values[key], Section)
    ]
    yield Table(name, cleandoc(type(section).__doc__ or ""), keys)
    for key, value in values.items():
        if isinstance(value, Section):
            yield from tables(value, f"{name}.{key}".lstrip("."))


def commented_toml() -> str:
    lines = ['## Every key is optional. To change one, remove its "# " and edit the value.']
    for table in tables():
        if table.name:
            lines += ["", f"[{table.name}]", *_comment(table.description)]
        for key in table.keys:
            lines += ["", *_comment(key.description), f"# {key.name} = {key.default or ''}".strip()]
    return "\n".join(lines) + "\n"


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 96, initial_indent="## ", subsequent_indent="## ")


def _toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items())
        return f"{{{pairs}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(f"{value:%H:%M}" if isinstance(value, time) else value)
