from pathlib import Path

from django.template import TemplateSyntaxError
from django.template.loader import get_template

FOLDER = Path(__file__).parents[2] / "templates"


def test_every_template_compiles_so_each_tag_and_filter_that_it_names_exists():
    errors = {}
    for name in (str(path.relative_to(FOLDER)) for path in FOLDER.rglob("*.*")):
        try:
            get_template(name)
        except TemplateSyntaxError as error:
            errors[name] = str(error)
    assert errors == {}
