"""Telling people what is new, by email or webhook, once for each event."""

import hashlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from beltwise.site import Site
from beltwise.warehouse.published import open_published
from beltwise.warehouse.store import Connection, open_store

_LABELS = {
    "failed_run": "Failed",
    "refused_file": "File refused",
    "new_alarm": "Idler in alarm",
    "order_due": "Belt to order",
}
_MOST_LISTED_PER_KIND = 50


@dataclass(frozen=True)
class Event:
    kind: str
    key: str
    """The same on every night that the event stands."""
    text: str


def notify(site: Site, as_of: date, failures: dict[str, str]) -> None:
    """Send each destination one message of the events that it has not had yet."""
    if not (urls := _destinations(site)):
        return
    events = [
        Event("failed_run", f"{step}@{as_of}", f"{step}: {why}") for step, why in failures.items()
    ]
    with open_published(site) as published:
        events += _standing_events(published)
    events = [event for event in events if event.kind in site.settings.notify.events]
    with open_store(site) as store:
        for url in urls:
            # An address may hold a password, so only its digest is stored.
            destination = hashlib.sha256(url.encode()).hexdigest()
            sent = _already_sent(store, destination)
            news = {f"{event.kind}:{event.key}": event for event in events}
            news = {key: event for key, event in news.items() if key not in sent}
            if news and _send(site, url, as_of, list(news.values())):
                store.execute(
                    "insert into private.notified select ?, unnest(?)", [destination, list(news)]
                )


def notify_crash(site: Site, as_of: date, message: str) -> None:
    """Report a run that could not finish, without the databases, which may be the trouble."""
    if "failed_run" in site.settings.notify.events:
        for url in _destinations(site):
            _send(site, url, as_of, [Event("failed_run", "", f"the run: {message}")])


def _destinations(site: Site) -> list[str]:
    if site.replay_of:
        return []
    urls = [*site.settings.notify.urls, *os.environ.get("BELTWISE_NOTIFY_URLS", "").split()]
    return list(dict.fromkeys(urls))


def _standing_events(published: Connection) -> list[Event]:
    rows = published.execute(
        "select event_kind, event_key, subject || ': ' || message from attention "
        "where event_kind is not null order by topic, priority"
    ).fetchall()
    return [Event(*row) for row in rows]


def _already_sent(store: Connection, destination: str) -> set[str]:
    query = "select event_key from private.notified where destination = ?"
    return {key for (key,) in store.execute(query, [destination]).fetchall()}


def _send(site: Site, url: str, as_of: date, events: Sequence[Event]) -> bool:
    import apprise

    lines = []
    for kind, label in _LABELS.items():
        texts = [event.text for event in events if event.kind == kind]
        lines += [f"{label}: {text}" for text in texts[:_MOST_LISTED_PER_KIND]]
        if len(texts) > _MOST_LISTED_PER_KIND:
            lines.append(f"{label}: {len(texts) - _MOST_LISTED_PER_KIND} more; see the report.")
    name = " ".join((site.settings.name or site.root.name).split())
    simulated = " (simulated)" if site.settings.simulated else ""
    sender = apprise.Apprise()
    # Declared as text, so that Apprise escapes it for services that take HTML.
    delivered = sender.add(url) and sender.notify(
        title=f"Beltwise, {name}{simulated}, {as_of}: {len(events)} new",
        body="\n".join(lines),
        body_format=apprise.NotifyFormat.TEXT,
    )
    if not delivered:
        scheme = url.partition(":")[0] if "://" in url else "malformed"
        print(f"Could not notify a {scheme} address; the next run tries again.", file=sys.stderr)
    return bool(delivered)
