"""What the formatter could break without anyone noticing."""

import re

from django.conf import settings
from django.template import Context, Engine

FOLDER = settings.TEMPLATES[0]["DIRS"][0]
SOURCES = {str(path.relative_to(FOLDER)): path.read_text() for path in FOLDER.rglob("*.html")}


def test_at_most_one_line_in_a_hundred_is_longer_than_200_characters():
    lines = [line for source in SOURCES.values() for line in source.splitlines()]
    assert len(lines) > 1000
    assert sum(len(line) > 200 for line in lines) <= len(lines) / 100


def test_an_element_that_shows_its_whitespace_does_not_begin_with_a_line_break():
    opening = re.compile(r'<(?:blockquote|code|\w+ class="[^>]*\bprose\b)[^>]*>\n')
    assert [name for name, source in SOURCES.items() if opening.search(source)] == []


def test_indentation_is_sent_only_where_it_shows(tmp_path):
    (tmp_path / "page.html").write_text("<p>\n  {{ text }}\n  <pre>a\n  b</pre>\n  <textarea>\n  c</textarea>\n</p>")
    (tmp_path / "mail.txt").write_text("a\n  b")
    engine = Engine(dirs=[tmp_path], loaders=["reviewapp.template_loader.UnindentingLoader"])
    page = engine.get_template("page.html").render(Context({"text": "x\n  y"}))
    assert page == "<p>\nx\n  y\n<pre>a\n  b</pre>\n<textarea>\n  c</textarea>\n</p>"
    assert engine.get_template("mail.txt").render(Context()) == "a\n  b"
