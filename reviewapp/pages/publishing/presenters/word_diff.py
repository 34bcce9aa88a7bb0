import re
from difflib import SequenceMatcher

from django.utils.html import format_html_join
from django.utils.safestring import SafeString


def word_diff_html(was: str, now: str) -> SafeString:
    """The new text, with removed words in <del> and added words in <ins>."""
    old, new = re.findall(r"\S+\s*", was + " "), re.findall(r"\S+\s*", now + " ")
    parts = []
    for change, a, b, c, d in SequenceMatcher(None, [w.strip() for w in old], [w.strip() for w in new]).get_opcodes():
        parts += [("span", new[c:d])] if change == "equal" else [("del", old[a:b]), ("ins", new[c:d])]
    return format_html_join("", "<{0}>{1}</{0}>", ((tag, "".join(words)) for tag, words in parts if words))
