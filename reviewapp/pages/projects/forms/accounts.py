from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User


class JoinForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]
        labels = {"email": "E-mail (optional)"}
        help_texts = {"username": "Members see it beside your decisions. Publications never show it."}
