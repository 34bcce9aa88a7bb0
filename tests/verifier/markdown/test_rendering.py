import re
from html import unescape

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from verifier.markdown.to_commonmark import to_commonmark
from verifier.markdown.to_html import to_html

ELSEWHERE = MarkdownIt("commonmark").enable(["table", "strikethrough"])  # It allows HTML and images.
PIECES = [
    *'`*_[]()<>#|~-+!\\" \n\t',
    *("Q", "Q", "1. ", "- ", "> ", "## ", "    ", "\n\n", "```", "**", "[Q]: ", "<img src=Q>", "[Q](http://a/Q 'Q')"),
]


@pytest.mark.parametrize(
    "text",
    [
        "__init__ calls _private_ and a*b*c",
        "<script>alert(1)</script> <!-- note -->",
        "key = [REDACTED](old), handlers[name](request), [x](javascript:alert(1))",
        r"C:\*.php and \\host\share, &lt; and &#x202e;",
        "/* one */ f(*args, **kwargs) /* two */ SELECT * FROM *.js",
        "[docs]: https://example.com/hidden",
        "+1",
    ],
)
def test_a_scanners_plain_text_reads_as_it_was_written(text):
    for html in (to_html(text), ELSEWHERE.render(to_commonmark(text))):
        assert unescape(re.fullmatch(r"<p[^>]*>([^<]*)</p>\n", html)[1]) == text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        (
            "**Impact:** *all* of `a<b`\nnext",
            "<p><strong>Impact:</strong> <em>all</em> of <code>a&lt;b</code><br>next</p>",
        ),
        (
            "## Impact\n3. One\n7. Two",
            '<p><strong>Impact</strong></p><ol><li value="3"><p>One</p></li><li value="7"><p>Two</p></li></ol>',
        ),
        ("# a comment\nrun()\n---", "<p># a comment<br>run()<br>---</p>"),
        ("```php or not\n\tif ($a)\n```", '<p class="language">php or not</p><pre><code>\tif ($a)\n</code></pre>'),
        (
            "def f():\n    a = 1\n\n    return a\n\nDone.",
            "<pre><code>def f():\n    a = 1\n\n    return a\n</code></pre><p>Done.</p>",
        ),
        ("- old()\n+ new()", "<pre><code>- old()\n+ new()\n</code></pre>"),
        ('![logo](https://a.test/x "Hi")', '<p>!<a href="https://a.test/x">logo</a> (https://a.test/x “Hi”)</p>'),
        ("<https://a.test/>", '<p><a href="https://a.test/">https://a.test/</a></p>'),
        ("שלום\u200f `a\u200f`", "<p>שלום\u200f <code>a&lt;U+200F&gt;</code></p>"),
    ],
)
def test_markdown_is_rendered(text, html):
    assert re.sub(r' (?:dir|rel)="[^"]*"|(?<=>)\n', "", to_html(text)) == html


@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
@example("> " * 40 + "Q")
@example("- - - ")
@example("*Q " * 600 + "Q* " * 600)
@example("![Q](http://a/Q)")
def test_every_word_is_shown_and_no_html_or_image_reaches_a_reader(text):
    exported = ELSEWHERE.render(to_commonmark(text))
    for html in (to_html(text), exported):
        assert re.sub("<[^>]*>", "", html).count("Q") + "".join(re.findall('"language-[^"]*"', html)).count("Q") == (
            text.count("Q")
        )
        assert re.fullmatch("(?:p|br|a|em|strong|code|pre|ul|ol|li|blockquote)*", "".join(re.findall(r"<(\w+)", html)))
