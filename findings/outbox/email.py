"""One person's waiting notices, as one mail."""

import hashlib
import smtplib
from collections.abc import Sequence
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage

from findings.models.outbox import Notice
from findings.outbox.errors import Undelivered, Unreachable
from verifier.text import count, one_line, shorten

LISTED = 25


def send_letter(notices: Sequence[Notice]) -> None:
    try:
        if not _letter(notices).send():
            raise Undelivered("The person has no e-mail address.")
    except (smtplib.SMTPRecipientsRefused, ValueError) as error:
        raise Undelivered("An e-mail address was refused.") from error
    except smtplib.SMTPDataError as error:
        raise Undelivered(f"The mail server refused the message with {error.smtp_code}.") from error
    except OSError as error:
        raise Unreachable(f"The mail server could not be used: {type(error).__name__}.") from error


def _letter(notices: Sequence[Notice]) -> EmailMessage:
    first, base = notices[0], settings.PROOFDESK_BASE_URL
    assert first.to
    names = ", ".join(sorted({one_line(notice.project.name) for notice in notices}))
    subject = first.text if len(notices) == 1 else count(len(notices), "notice") + " for you"
    parts = [f"{one_line(each.project.name)}: {each.text}\n{base}{each.path}" for each in notices[:LISTED]]
    if len(notices) > LISTED:
        parts.append(f"And {len(notices) - LISTED:,} more. Your home page lists what waits for you:\n{base}/")
    # The same notices get the same id, so a mailbox can drop the copy that a crash just after sending would cause.
    digest = hashlib.sha256(repr([(each.pk, each.key, each.created_at) for each in notices]).encode()).hexdigest()
    headers = {"Message-ID": f"<{digest[:32]}@{urlsplit(base).hostname}>", "Auto-Submitted": "auto-generated"}
    subject = shorten(f"[{shorten(names, 60)}] {subject}", 200)
    return EmailMessage(subject, "\n\n".join(parts) + "\n", to=[first.to.email], headers=headers)
