from django.urls import include, path

_VIEWS = (
    "home",
    "health",
    "accounts",
    "projects",
    "queue",
    "bulk",
    "finding",
    "decisions",
    "source",
    "approvals",
    "publications",
    "imports",
    "runs",
)

urlpatterns = [path("", include(f"reviewapp.views.{name}")) for name in _VIEWS]

handler404 = "reviewapp.views.errors.not_found"
handler500 = "reviewapp.views.errors.server_error"
