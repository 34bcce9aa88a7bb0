"""The one wrapper around every post. It stores the answer in the same transaction as the post's own changes."""

import re
from collections.abc import Callable
from contextlib import nullcontext

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import Resolver404, resolve

from findings.db.locks import LockKind, advisory_lock
from reviewapp.api.errors import error_response
from reviewapp.http import is_api
from reviewapp.idempotency.fingerprint import FIELD, fingerprint_of
from reviewapp.idempotency.rights import require_rights, roles_held
from reviewapp.idempotency.store import AnswerStore, FirstAnswer
from reviewapp.middleware import refusal_response
from verifier.errors import BadInput


def commits_in_steps(view: object) -> bool:
    """A view says so with Django's `non_atomic_requests`. Its answer is stored just after its last step."""
    return bool(getattr(view, "_non_atomic_requests", None))


def count_once(request: HttpRequest) -> None:
    """For a post that used up one of a limited number of tries. Its answer is stored even if it is a refusal."""
    vars(request)["used_a_try"] = True


class IdempotencyMiddleware:
    """A refusal changed nothing, so it is not stored: the same post is judged again."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.method != "POST" or (fingerprint := fingerprint_of(request)) is None:
            return self._get_response(request)
        store = AnswerStore(fingerprint)
        with advisory_lock(LockKind.POST, store.lock_number):  # The second click waits here for the first.
            if answer := store.load():
                return _replay(request, answer)
            return self._act(request, store)

    def _act(self, request: HttpRequest, store: AnswerStore) -> HttpResponseBase:
        session, atomic = request.session.session_key, _is_atomic(request)
        with transaction.atomic() if atomic else nullcontext():
            response = self._get_response(request)
            if response.status_code >= 500 and atomic:
                transaction.set_rollback(True)
            elif isinstance(response, HttpResponse) and _had_an_effect(request, response):
                if request.session.modified and not request.session.is_empty():
                    request.session.save()  # Now, so that it has its key, and a second click that is waiting finds it.
                new_session = request.session.session_key if request.session.session_key != session else None
                _name_stored_post(request, response)
                store.save(FirstAnswer.of(response, new_session, roles_held(request)))
        return response


def _is_atomic(request: HttpRequest) -> bool:
    try:
        return not commits_in_steps(resolve(request.path_info).func)
    except Resolver404:
        return False


def _had_an_effect(request: HttpRequest, response: HttpResponse) -> bool:
    """Somebody who is not signed in succeeds only by being led on. Else a stranger could fill the table with pages."""
    if "used_a_try" in vars(request):
        return response.status_code < 429
    if request.user.is_authenticated or is_api(request):
        return response.status_code < 400
    return response.status_code == 302 and request.session.modified


def _name_stored_post(request: HttpRequest, response: HttpResponse) -> None:
    """Tells `drafts.js` that it need not keep this form's text any longer."""
    if request.user.is_authenticated and re.fullmatch(r"[\w-]{1,64}", key := request.POST.get(FIELD, ""), re.ASCII):
        response.set_cookie("stored_post", key, max_age=3600, samesite="Strict", secure=request.is_secure())


def _replay(request: HttpRequest, answer: FirstAnswer) -> HttpResponse:
    try:
        require_rights(request, answer.roles)
    except BadInput as refusal:
        return error_response(request, refusal) if is_api(request) else refusal_response(request, refusal)
    if answer.new_session:  # The browser dropped the first reply, and with it the session's cookie.
        request.session = type(request.session)(answer.new_session)
        request.session.modified = bool(request.session.keys())
    return answer.response()
