"""Says what a code block is, from its own shape, the words before it and the heading above it.

A fence's language is often wrong, so it counts for little. The source has the last word: see `Offer`.
"""

import re
from typing import NamedTuple

from verifier.report import Offer
from verifier.vocabulary import BlockKind
from verifier.written.blocks import RawBlock, is_prose, is_statement
from verifier.written.places import places_in

_READ_OF_A_BLOCK = 6000

_FIX_HEADING = re.compile(r"recommend|mitigat|remediat|\bfix|patch|solution|suggest|resolution|workaround")
_PROOF_HEADING = re.compile(
    r"\bpoc\b|proof.{0,4}of|reproduc|exploit|\btests?\b|demonstrat|payload|attack (?:path|scenario)"
)
_FIX_LEAD = re.compile(
    r"\b(?:fix|fixed|patch|patched|mitigat\w+|recommend\w*|suggest(?:ed|ion)?|rewrit\w+|would (?:write|do|use)"
    r"|consider \w+ing|instead[,:])"
    r"(?!\w)|\b(?:correct(?:ed)?|safer?|secure) (?:code|version|implementation|way|logic|check)"
    r"|\bshould (?:\w+ )?(?:be|look|read|use)\b[^.]{0,30}$|\b(?:replace|change)\b.{0,60}\b(?:with|to)\b[^.]{0,20}$"
)
_PROOF_LEAD = re.compile(
    r"\b(?:poc|proof|tests?|reproduc\w+|paste|(?:run|host|serve|upload) (?:the|this|it)|to the victim|(?:this"
    r"|following|my|an?|the) (?:exploit|payload)"
    r"|(?:this|following|my) script|(?:malicious|attack\w*|exploit) (?:\w+ )?(?:contract|code|page|server|script))\b"
    r"|\.t\.sol|(?:attacker|alice|bob|user|admin) (?:\w+ ){0,2}(?:calls?|sends?|deploys?)\W*$"
)
_EXAMPLE_LEAD = re.compile(
    r"\b(?:examples?|e\.g|i\.e|for instance|suppose|imagine|assume|scenario|pseudo\w*|hypothetical|such as"
    r"|something like|equivalent|documentation|docs|specs?|specification|eip-?\d*|rfc ?\d*|readme|formula"
    r"|becomes?|(?:will|would) be as)\b"
)
_NAMES = re.compile(r"`[^`]{0,200}`|\b[\w/-]{1,100}(?<!\.t)\.(?!t\.)[a-z]{2,4}\b")  # `test.php` says nothing of a test.
_QUOTE_LEAD = re.compile(
    r"\b(?:vulnerable|affected|offending|flawed|buggy|current|original|existing) (?:code|line|function|snippet"
    r"|implementation)"
)
_OF_THE_SOURCE = re.compile(
    r"\b(?:relevant code|your (?:\w+ )?(?:code|codebase|project|source|repo\w*)|the (?:server|app\w*) (?:runs"
    r"|executes):)"
)
_OF_THE_FILE = re.compile(
    r"\b(?:contains|reads|look at|introduced|is (?:defined|found|located)|still (?:has|uses|calls)"
    r"|this (?:code|function|method|line) (?:in|from|of))\b"
)
_THEIRS = re.compile(  # The reporter's own work, or what they want done.
    r"\b(?:create|save|add|put|paste|write|make|change|replace|update|use|run|against|try|should|my|after|fixed|patched"
    r"|(?:to|a|as a) fix (?:it|is|for)|poc)\b"
)
_TRIGGER_LEAD = re.compile(r"\b(?:following|this)(?: \w+)? (?:triggers|exploits|demonstrates|reproduces)\b")
_ALSO_THE_FLAW = re.compile(r"cause|\b(?:description|details|problem|issue|bug) (?:and|&)")
_TEST_CODE = re.compile(
    r"\bfunction (?:test|setUp|attack|exploit)|\bdef (?:test_|exploit|poc)|\bfunc Test|#\[test\]|@Test\b"
    r"|\bvm\.\w+\(|\bmakeAddr\("
    r"|\b(?:describe|it|test)(?:\.only)?\(\s*['\"`]|\bassert(?:Eq|True|False|Equal|Gt|Lt|NotEq)\w*\(|\bexpect\(|\bconsole2?\.log"
    r"|forge-std|\bethers\.|\brequests\.(?:get|post|put|Session)|\bfrom pwn\b|<script>\s*alert|onerror=|\bis Test\b"
    r"|\b(?i:(?:contract|class) \w*(?:attack|exploit|malicious|evil|poc|mock)\w*)"
)
_DIFF_LINE = re.compile(r"(?m)^(?:\+(?!\+\w)|-(?![->]))")
_DIFF_HEADER = re.compile(r"(?m)^(?:diff --git |@@ -\d|\+\+\+ \S)")
_REQUEST = re.compile(r"\s*(?:(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) (?:/|https?:)|HTTP/\d|https?://\S+\s*$)")
_COMMAND = re.compile(
    r"\s*(?:#.*\n\s*)*(?:\$ |% |(?:sudo|curl|wget|npm|npx|yarn|pnpm|forge|cast|git|pip3?|python3?|php|docker|make"
    r"|cargo|gcc|clang"
    r"|node|cd|nc|sqlmap|bash|sh|wp|openssl|go (?:run|test|build)) [^=(\s]|\./\w)"
)
_LOG = re.compile(
    r"\[(?:PASS|FAIL)\b|^\s*(?:Ran \d+ test|Running \d+ test|Logs:|Traces:|Suite result|Test result|\d+ (?:passing"
    r"|failing))|[├└✔✓]"
    r"|Traceback \(most recent|^\s*at \S.{0,300}:\d+(?::\d+)?\)?$|^\s*#\d+ +(?:0x|/)|^==\d+=="
    r"|^(?:PHP )?(?:Fatal error|Warning):"
    r"|^\w*(?:Error|Exception)\b[^=(\n]{0,60}: |^panic: |^\[?\d{4}-\d\d-\d\d[ T]\d\d:",
    re.MULTILINE,
)
_DATA = re.compile(r"\s*[\[{]\s*[\[{]?\s*\"[^\"\n]{0,100}\"\s*:")
_WHOLE_FILE = re.compile(r"\s*(?:#!|// ?SPDX|pragma solidity)")  # Somebody's own program, more often than a quote.
_OUTPUT_LEAD = re.compile(r"\b(?:outputs?|results?|logs?|prints?)\W{0,5}$")
_CODE_SIGN = re.compile(
    r"\w\(|[;{}]\s*(?:$|//)|^(?:(?:const|let|var) )?\S+\s?[-+*|&:]?=\s?\S|\w\s?[<>=!]=\s?\S|\$\w|->|<\w+[ >]"
)
_SHELLS = ("sh", "bash", "shell", "console", "zsh", "cmd", "powershell")


class Setting(NamedTuple):
    """Where a block stands in its report."""

    heading: str = ""
    lead: str = ""  # The sentence before it.
    has_place: bool = False  # A link or a file's name stands right beside it.
    has_lines: bool = False  # The line before it cites lines.

    @property
    def names_a_file(self) -> bool:
        return bool(places_in(self.lead))


def classify(block: RawBlock, setting: Setting) -> tuple[BlockKind, Offer | None]:
    """What it is unless the source holds it, and how it is offered as the source's. None: it cannot be a quote."""
    text, heading, lead = block.text[:_READ_OF_A_BLOCK], setting.heading.lower(), _NAMES.sub("", setting.lead.lower())
    language = block.info.lower().partition(" ")[0]
    if not text.strip():
        return BlockKind.EXAMPLE, None
    if lead == heading and _ALSO_THE_FLAW.search(heading):  # "Root cause and fix" begins with the cause.
        lead = ""
    named_as_quote = _QUOTE_LEAD.search(lead) is not None
    in_a_fix = _FIX_HEADING.search(heading) and not _ALSO_THE_FLAW.search(heading)
    if is_diff(block):
        only_marks = named_as_quote and not in_a_fix and not _FIX_LEAD.search(lead) and "\n+" not in f"\n{text}"
        return (BlockKind.QUOTE, Offer.CLEAR) if only_marks else (BlockKind.PATCH, None)
    if _REQUEST.match(text):
        return BlockKind.REQUEST, None
    if _LOG.search(text) and not _is_mostly_code(text):
        return BlockKind.LOG, None
    if in_a_fix and not named_as_quote:
        return BlockKind.PATCH, None
    if _COMMAND.match(text) or (language in _SHELLS and not setting.has_place and not _is_mostly_code(text)):
        return BlockKind.COMMAND, Offer.NONE
    if not _is_code(text):
        return BlockKind.EXAMPLE, Offer.NONE
    if named_as_quote:
        return BlockKind.QUOTE, Offer.CLEAR
    if _TEST_CODE.search(text) or _TRIGGER_LEAD.search(lead):
        return BlockKind.PROOF, Offer.NONE
    if _OUTPUT_LEAD.search(lead):
        return BlockKind.LOG, Offer.NONE
    if (_OF_THE_SOURCE.search(lead) or (setting.names_a_file and _OF_THE_FILE.search(lead))) and not _THEIRS.search(
        lead
    ):
        return BlockKind.QUOTE, Offer.CLEAR
    if _FIX_LEAD.search(lead):
        return BlockKind.PATCH, Offer.NONE
    if setting.has_lines:
        return BlockKind.QUOTE, Offer.CLEAR
    if _PROOF_LEAD.search(lead) or _PROOF_HEADING.search(heading):
        return BlockKind.PROOF, Offer.UNCLEAR if setting.has_place else Offer.NONE
    if (
        _EXAMPLE_LEAD.search(lead)
        or _DATA.match(text)
        or _WHOLE_FILE.match(text)
        or not (block.fenced or setting.has_place or lead.endswith(":"))
    ):
        return BlockKind.EXAMPLE, Offer.UNCLEAR
    return BlockKind.QUOTE, Offer.CLEAR


def is_diff(block: RawBlock) -> bool:
    text, language = block.text[:_READ_OF_A_BLOCK], block.info.lower().partition(" ")[0]
    if _DIFF_HEADER.search(text):
        return True
    signs = _DIFF_LINE.findall(text)
    return bool(signs) and (language in ("diff", "patch") or ("+" in signs and _is_mostly_code(text)))


def _is_mostly_code(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip()][:40]
    return 5 * sum(map(is_statement, lines)) >= 2 * len(lines)


def _is_code(text: str) -> bool:
    """People also fence sentences, sums and tables."""
    lines = [line for line in map(str.strip, text.split("\n")) if line and not line.startswith(("//", "/*", "*", "#"))][
        :40
    ]
    coded = sum(_CODE_SIGN.search(line[:400]) is not None and not is_prose(line) for line in lines)
    return bool(coded) and 4 * coded >= len(lines) and coded >= sum(map(is_prose, lines))
