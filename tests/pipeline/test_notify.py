import email
import email.policy
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller

from beltwise.steps.result import StepResult
from beltwise.warehouse.store import open_store
from tests.support import free_port, run_cli


@pytest.fixture
def webhook():
    hook = SimpleNamespace(messages=[], status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if hook.status == 200:
                hook.messages.append(body["message"])
            self.send_response(hook.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        hook.settings = f'[notify]\nurls = ["json://127.0.0.1:{server.server_port}/hook"]\n'
        yield hook
        server.shutdown()


def alarm_since(since, idler_id="CV1-F7"):
    def score(site, as_of):
        with open_store(site) as store:
            store.execute("delete from idler_status")
            store.execute(
                "insert into idler_status (idler_id, walking_order, state, raised_at, reason, "
                "n_recordings, is_silent) values (?, 1, 'alarm', ?, 'Loud.', 9, false)",
                [idler_id, since],
            )
        return StepResult("Scored.")

    return score


def test_an_alarm_is_sent_once_and_again_only_if_it_is_a_new_one(make_site, set_step, webhook):
    site = make_site(settings=webhook.settings)
    for as_of, since in (("01-01", "01-01"), ("01-02", "01-01"), ("03-01", "03-01")):
        set_step("score", alarm_since(f"2025-{since}"))
        run_cli("run", site, "--as-of", f"2025-{as_of}")
    assert webhook.messages == ["Idler in alarm: CV1-F7: Loud."] * 2


def test_an_event_that_could_not_be_sent_goes_with_the_next_run(make_site, set_step, webhook):
    site = make_site(settings=webhook.settings)
    set_step("score", alarm_since("2025-01-01"))
    webhook.status = 500
    assert "Could not notify a json address" in run_cli("run", site).err
    webhook.status = 200
    run_cli("run", site)
    assert len(webhook.messages) == 1


def test_a_failure_is_sent_once_a_night_and_never_for_a_replay(make_site, set_step, webhook):
    site = make_site(settings=webhook.settings)
    set_step("train", lambda site, as_of: 1 / 0)
    for as_of in ("2025-01-02", "2025-01-02", "2025-01-01"):
        run_cli("run", site, "--as-of", as_of)
    [message] = webhook.messages
    assert message.startswith("Failed: train: ZeroDivisionError")


def test_a_run_that_cannot_publish_says_so(make_site, set_step, webhook, monkeypatch):
    def full_disk(site):
        raise OSError("No space left on device")

    monkeypatch.setattr("beltwise.warehouse.snapshot.release_snapshot", full_disk)
    assert run_cli("run", make_site(settings=webhook.settings)).code == 1
    assert "No space left on device" in webhook.messages[0]


def test_a_refused_file_and_belts_to_order_are_sent_once(demo_copy, webhook):
    with demo_copy.settings_file.open("a") as settings:
        settings.write(webhook.settings)
    (demo_copy.inbox / "thickness" / "odd.csv").write_text("what,is\nthis,file\n")
    for _ in range(2):
        assert run_cli("run", demo_copy, "--only", "ingest").code == 3
    [message] = webhook.messages
    assert "File refused: thickness/odd.csv" in message
    assert "Belt to order: " in message


def test_email_keeps_users_text_as_text(make_site, set_step, monkeypatch):
    received = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    monkeypatch.setenv(
        "BELTWISE_NOTIFY_URLS",
        f"mailto://127.0.0.1:{server.port}?from=beltwise@example.com&to=planner@example.com",
    )
    set_step("score", alarm_since("2025-01-01", idler_id="<b>F7</b>"))
    try:
        run_cli("run", make_site(settings='name = "Port\\nBcc: other@example.com"'))
    finally:
        server.stop()

    [message] = received
    assert message["Bcc"] is None
    assert message.get_content_type() == "text/plain"
    assert "<b>F7</b>: Loud." in message.get_content()
