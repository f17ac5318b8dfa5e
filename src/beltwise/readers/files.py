"""Read one file of any kind and format."""

import json

from beltwise.errors import RefusedFile
from beltwise.readers.account import Account, Rejection
from beltwise.readers.formats.opening import open_sheets, refusing
from beltwise.readers.kinds import KINDS, THICKNESS, Kind
from beltwise.readers.layout.contents import Contents, find_contents
from beltwise.readers.limits import check_file_size
from beltwise.readers.result import FileReading
from beltwise.readers.values.conventions import WORDS, Poll, date_order_poll, decimal_mark_poll
from beltwise.readers.vocabulary import vocabulary_of
from beltwise.settings import Settings

READER_VERSION = 1
"""Raise this when a change reads some file differently, and sites will read theirs again."""

_SURVEY_SETTINGS = {"thickness_unit", "position_unit", "thickness_measure"}


def settings_key(kind: Kind | str, settings: Settings) -> str:
    """Text that changes whenever files of this kind might be read differently."""
    kind = vocabulary_of(_kind(kind), settings).kind
    dated = any(column.type in ("date", "time") for column in kind.columns)
    reading = settings.reading.model_dump(exclude=None if kind is THICKNESS else _SURVEY_SETTINGS)
    clock = [settings.timezone, settings.date_order] if dated else None
    headers = settings.columns.get(kind.name) or None
    return json.dumps([READER_VERSION, clock, headers, reading], sort_keys=True)


def read_file(kind: Kind | str, name: str, data: bytes, settings: Settings) -> FileReading:
    """Read a file, whose format is found from its content. `name` is only for messages."""
    vocabulary = vocabulary_of(_kind(kind), settings)
    check_file_size(name, len(data), settings)
    with refusing(name):
        sheets = open_sheets(data, vocabulary, settings)
        contents = find_contents(sheets, vocabulary, settings.reading.skip_sheets)
        polls = date_order_poll(settings), decimal_mark_poll(settings)
        account = _read(contents, Account(vocabulary.kind, settings, *polls))
        # Not `any`, which would leave the second unsettled.
        if sum(poll.settle() for poll in polls):
            account = _read(contents, Account(vocabulary.kind, settings, *polls))
    for poll in polls:
        _remark_on(poll, account)
    return account.close()


def _kind(kind: Kind | str) -> Kind:
    return KINDS[kind] if isinstance(kind, str) else kind


def _read(contents: Contents, account: Account) -> Account:
    account.rejections += contents.rejections
    for warning in contents.warnings:
        account.warn(warning.kind, warning.location, warning.message, about=warning.location)
    for table in contents.tables:
        try:
            table.read(account)
        except RefusedFile as error:
            # Half a table would pass for the whole of it.
            if table.sheet.name is None or account.is_overrun:
                raise
            account.reject(Rejection(table.sheet, str(error)))
    if not account.tables and (whole := [r for r in account.rejections if r.line is None]):
        raise RefusedFile(whole[0].reason)
    account.notes += contents.notes
    return account


def _remark_on(poll: Poll, account: Account) -> None:
    if poll.settled is None:
        return
    remark = f"Values that fit either way are read as {WORDS[poll.settled]}"
    account.note(f"{remark}.")
    if poll.setting not in (None, poll.settled) and poll.settled not in poll.presumed:
        message = f"{remark}, as the file's other values are, and not as {poll.setting_name} says."
        account.warn("setting_overruled", "", message, about=poll.setting_name)
