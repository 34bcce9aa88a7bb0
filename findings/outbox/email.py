"""One person's waiting notices, as one mail."""

import hashlib
import smtplib
from collections.abc import Sequence
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage

from findings.models.outbox import Notice
from findings.outbox.errors import DeliveryFailed, ServerUnreachable
from verifier.text import count, one_line, shorten

MAX_LISTED = 25


def send_email(notices: Sequence[Notice]) -> None:
    try:
        if not _build_email(notices).send():
            raise DeliveryFailed("The person has no e-mail address.")
    except (smtplib.SMTPRecipientsRefused, ValueError) as error:
        raise DeliveryFailed("An e-mail address was refused.") from error
    except smtplib.SMTPDataError as error:
        raise DeliveryFailed(f"The mail server refused the message with {error.smtp_code}.") from error
    except smtplib.SMTPNotSupportedError as error:
        raise ServerUnreachable("The mail server does not offer STARTTLS or sign-in, so nothing was sent.") from error
    except OSError as error:
        raise ServerUnreachable(f"The mail server could not be used: {type(error).__name__}.") from error


def _build_email(notices: Sequence[Notice]) -> EmailMessage:
    first, base = notices[0], settings.PROOFDESK_BASE_URL
    assert first.to
    names = ", ".join(sorted({one_line(notice.project.name) for notice in notices}))
    subject = first.text if len(notices) == 1 else count(len(notices), "notice") + " for you"
    parts = [f"{one_line(each.project.name)}: {each.text}\n{base}{each.path}" for each in notices[:MAX_LISTED]]
    if len(notices) > MAX_LISTED:
        parts.append(f"And {len(notices) - MAX_LISTED:,} more. Your home page lists what waits for you:\n{base}/")
    # The same notices get the same id, so a mailbox can drop the copy that a crash just after sending would cause.
    digest = hashlib.sha256(repr([(each.pk, each.key, each.created_at) for each in notices]).encode()).hexdigest()
    headers = {"Message-ID": f"<{digest[:32]}@{urlsplit(base).hostname}>", "Auto-Submitted": "auto-generated"}
    subject = shorten(f"[{shorten(names, 60)}] {subject}", 200)
    return EmailMessage(subject, "\n\n".join(parts) + "\n", to=[first.to.email], headers=headers)
