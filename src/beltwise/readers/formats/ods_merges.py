"""The merged cells of an OpenDocument workbook, which calamine does not report."""

import html
import re

Merges = list[tuple[tuple[int, int], tuple[int, int]]]
"""The first and the last (row, column) of each merged range, counted from 0."""

_ANY_MERGE = re.compile(rb'-spanned="(?!1")')
_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([ /][^<>]*)?>")
_COUNT = re.compile(rb'table:number-([a-z-]+)="([0-9]{1,9})"')
_NAME = re.compile(rb'table:name="([^"]*)"')


def ods_merges(content: bytes) -> dict[str, Merges]:
    """By the name of the sheet."""
    if not _ANY_MERGE.search(content):
        return {}
    by_sheet: dict[str, Merges] = {}
    merges: Merges = []
    row = next_row = column = 0
    for tag in _TAG.finditer(content):
        kind, attributes = tag[1], tag[2] or b""
        counts = {what: int(count) for what, count in _COUNT.findall(attributes)}
        if kind == b"table":
            name = _NAME.search(attributes)
            merges = by_sheet.setdefault(html.unescape(name[1].decode()) if name else "", [])
            next_row = 0
        elif kind == b"table-row":
            row, next_row, column = next_row, next_row + counts.get(b"rows-repeated", 1), 0
        else:
            height, width = counts.get(b"rows-spanned", 1), counts.get(b"columns-spanned", 1)
            if height * width > 1:
                merges.append(((row, column), (row + height - 1, column + width - 1)))
            column += counts.get(b"columns-repeated", 1)
    return by_sheet
