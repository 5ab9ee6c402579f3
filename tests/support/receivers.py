"""Stand-ins on loopback for whatever a webhook points at, and a real mail server."""

import json
import ssl
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy
from types import SimpleNamespace

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.http_stub import serving
from tests.support.server import free_port


class Receiver:
    """Gives `answers` in turn, as (status, headers), and then 200. "hang" waits to be released."""

    def __init__(self, *answers):
        self.answers, self.got, self.released = list(answers), [], threading.Event()

    def answer(self, request):
        body, headers = request.body, dict(request.headers)
        self.got.append(SimpleNamespace(body=body, json=json.loads(body), headers=headers))
        answer = self.answers.pop(0) if self.answers else (200, {})
        if answer == "hang":
            self.released.wait(60)
            answer = (200, {})
        return answer[0], f"You asked for {request.path}", answer[1]


@contextmanager
def receiving(*answers):
    receiver = Receiver(*answers)
    with serving(receiver.answer) as url:
        receiver.url = f"{url}/services/secret-path"
        try:
            yield receiver
        finally:
            receiver.released.set()


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@contextmanager
def mail_server(folder):
    """It insists on TLS and a password. Yields what arrives, and the settings that lead to it."""
    authority, port, mailbox = trustme.CA(), free_port(), Mailbox()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    controller = Controller(
        mailbox,
        hostname="127.0.0.1",
        port=port,
        tls_context=context,
        require_starttls=True,
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=given[-1] == (b"tracker", b"letmein")),
        ready_timeout=60,
    )
    controller.start()
    try:
        yield (
            mailbox,
            {
                "EMAIL_URL": f"smtp+tls://tracker:letmein@127.0.0.1:{port}",
                "SSL_CERT_FILE": str(folder / "authority.pem"),
            },
        )
    finally:
        controller.stop()
