from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET

from findings.actions.links import accept_invitation, find_invitation, use_sign_in_link
from reviewapp.forms.accounts import JoinForm
from reviewapp.http import Request

_BACKEND = "django.contrib.auth.backends.ModelBackend"


@login_not_required
@require_GET
def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    login(request, use_sign_in_link(token), _BACKEND)
    return redirect("home")


@login_not_required
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST uses it up, so a chat program's preview does not."""
    invited = find_invitation(token)
    person = request.user if isinstance(request.user, User) else None
    form = JoinForm(request.POST or None)
    if request.method == "POST" and (person or form.is_valid()):
        with transaction.atomic():
            joining = person or form.save()
            accept_invitation(token, joining)
        if not person:
            login(request, joining, _BACKEND)
        return redirect("queue", invited.project.slug)
    status = 400 if request.method == "POST" else 200
    return render(request, "accounts/invitation.html", {"invitation": invited, "form": form}, status=status)


def password(request: Request) -> HttpResponse:
    kind = PasswordChangeForm if request.user.has_usable_password() else SetPasswordForm
    form = kind(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("home")
    return render(request, "accounts/password.html", {"form": form}, status=400 if form.errors else 200)


urlpatterns = [
    path("accounts/login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/password/", password, name="password"),
    path("accounts/link/<str:token>/", sign_in_link, name="sign-in-link"),
    path("accounts/invitation/<str:token>/", invitation, name="invitation"),
]
