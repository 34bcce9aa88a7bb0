"""The queue's search. Each word must occur in a finding's claim, its row, or what people wrote on it."""

import re
from functools import reduce
from operator import and_

from django.db import connection
from django.db.models import BooleanField, Q
from django.db.models.expressions import RawSQL

from findings.models.claims import ROW_DIGEST_SQL, ROW_LINE_SQL
from findings.queue.code_lines import CODE_LINE_SQL

MAX_WORDS = 10
FINDING_NUMBER = re.compile(r"#[0-9]{1,17}")
_AT_LINE = re.compile(r"(.+):([0-9]{1,9})")
_INDEXED = re.compile(r"[^\W_]{3}")  # A trigram index finds nothing shorter.

_IN_CODE = f"upper({CODE_LINE_SQL}) LIKE upper(%s)"
# Not EXISTS, which PostgreSQL would answer for every finding at once.
_IN_REASONS = """coalesce((
    SELECT true FROM findings_event
    WHERE finding_id = findings_finding.id AND by_id IS NOT NULL AND upper(reason) LIKE upper(%s) LIMIT 1
), false)"""
_WITH_CODE = f"""
    SELECT finding_id FROM findings_excerpt AS excerpt
    JOIN findings_anchoring ON ({ROW_DIGEST_SQL}) COLLATE "C" = excerpt.digest
    WHERE upper({ROW_LINE_SQL}) LIKE upper(%s)
"""
_WITH_REASON = "SELECT finding_id FROM findings_event WHERE by_id IS NOT NULL AND upper(reason) LIKE upper(%s)"


def search_conditions(text: str) -> list[Q]:
    """What a match is. No index serves these, so a list narrows its findings by `indexed_ways` first."""
    return [_condition(word) for word in _words(text)]


def indexed_ways(text: str) -> list[Q]:
    """Conditions that indexes serve. Each match meets at least one of them."""
    words = _words(text)
    if not words or any(map(FINDING_NUMBER.fullmatch, words)):
        return [Q()]
    # A match holds each word, so those that no index finds need not be looked for.
    words = [word for word in words if _INDEXED.search(word)] or words
    patterns = [_pattern(word) for word in words]
    ways = [
        reduce(and_, (Q(search__icontains=_without_line(word)) for word in words)),
        *(Q(id__in=RawSQL(" UNION ALL ".join([sql] * len(words)), patterns)) for sql in (_WITH_CODE, _WITH_REASON)),
        Q(tool__in=[name for word in words for name in _spellings(word)]),
    ]
    return ways + [Q(assignee__username=word[1:]) for word in words if word.startswith("@")]


def _words(text: str) -> list[str]:
    """Words in double quotes count as one."""
    words = (quoted or bare.strip('"') for quoted, bare in re.findall(r'"([^"]+)"|(\S+)', text))
    return [word for word in words if word][:MAX_WORDS]


def _condition(word: str) -> Q:
    if FINDING_NUMBER.fullmatch(word):
        return Q(pk=int(word[1:]))
    found = Q(search__icontains=word) | Q(tool__in=_spellings(word))
    if at := _AT_LINE.fullmatch(word):
        found |= Q(path__icontains=at[1], track__anchoring__line=int(at[2]))
    if word.startswith("@"):
        found |= Q(assignee__username=word[1:])
    return found | Q(RawSQL(f"({_IN_CODE} OR {_IN_REASONS})", [_pattern(word)] * 2, BooleanField()))


def _spellings(word: str) -> list[str]:
    """A tool's name is looked up whole, so that its index serves."""
    return sorted({word, word.lower(), word.capitalize(), word.upper()})


def _without_line(word: str) -> str:
    return at[1] if (at := _AT_LINE.fullmatch(word)) else word


def _pattern(word: str) -> str:
    return f"%{connection.ops.prep_for_like_query(word)}%"
