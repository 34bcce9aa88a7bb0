"""Each module of `reviewapp.views` lists its own routes, as `urlpatterns`."""

from importlib import import_module
from pkgutil import iter_modules

from reviewapp import views

urlpatterns = [
    route
    for module in iter_modules(views.__path__)
    for route in getattr(import_module(f"{views.__name__}.{module.name}"), "urlpatterns", ())
]

handler404 = "reviewapp.views.errors.not_found"
handler500 = "reviewapp.views.errors.server_error"
