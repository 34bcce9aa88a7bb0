"""Words that programs and their reviewers use all the time, so that masking one everywhere would hide too much."""

import re

from verifier.masking.common_words import is_common

_SHORTEST_UNUSUAL = 6
_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_LISTED = """
absent absolute abstract accept accepted account action activate active actual address adjust admit advance agent
alert alias align allocate allow already alternate always amount analysis anchor annotation anonymous another answer
anything append application apply approve archive argument around array arrow article assert assign assignment assume
attach attempt attribute author automatic available backend background backslash backup balance before begin behind
between billing binary block board boolean border bottom boundary brace bracket branch break broken browser bucket
buffer builtin bundle button cache calendar callback cancel capital capture catch category center certificate
challenge channel character charge check checkbox checkout child choice cipher class classic clause cleanup clear
click close closure cluster collapse collate collect collection colon color column combine comma command comment
commit common company compare compile complete component compute concat condition config configure connect connection
console constant constraint constructor contact contain container content context continue control convert correct
count counter country create credit cursor custom customer dashboard datetime debug decimal declaration declare
decline decode decorator dedent deferred define definition delete delimiter denied deploy derive descend describe
description design desktop detail developer device dialog digest digital direct directive directory disable discard
display distinct divide document dollar domain double download driver duration dynamic editor element elseif embed
employee enable encode encoding encrypt endblock endfor endpoint engine entity entry environment equal error escape
event except exception exchange exclude execute exist expand expect expire expiry explicit export expression extend
extension external factor failed failure fallback family feature filename filter final finally finish fixed float
folder follow footer forbidden foreign forgot forgotten format formula forward fragment friend function future general
generate generic global google grant granted greater group handle handler hardware header heading height history
identifier identity ignore image implement implicit import inactive include incorrect increment indent index inherit
initial inline input insert inside install instance instanceof integer interface internal interval invalid invitation
invite invoice issued keyword label lambda language latest layout legacy length letter level license limit linked
listen literal loading local locale location locked logging lookup machine manage manager manual mapping margin marker
master match maximum member memory message metadata method middle minimum minute mismatch missing mobile model
modifier modify module monitor monthly multiple mutation namespace native natural negative nested network newline
normal nothing notice notify number numeric object offline offset online opaque operation operator option order origin
other outer output outside override package padding paragraph parameter paren parent parenthesis parse parser partial
partner pattern payload payment pending percent period permanent permission person personal picture plain platform
plugin pointer policy popular portal position positive prefix premium present preview previous primary print priority
problem process processor product profile program project prompt property protect protocol provide provider proxy
publish punctuation purchase query question queue quote random range readonly reason receive recent record recover
recovery redirect reference regexp region register registration regular reject relative release remember remote remove
rename render renew repeat replace replica report repository request require reserve resolve resource response restore
restrict result resume retrieve return reverse review revoke rotate router runtime sandbox schema scheme scope screen
script search second section secure security select selector semicolon sender separator sequence serial server service
setting shadow shared should signal signature signed signin signup silent simple single skipped social socket source
space special square stable staging standard start state statement static status storage store stream strict strong
struct structure student style subject submit subscribe subscription success successful suffix summary super support
suspend switch symbol syntax system table target teacher template temporary tenant terminal thread throw ticket
timeout timestamp title toggle topic transaction transfer transform trigger trusted typeof unauthorized unavailable
underscore unique unless unlock unsafe unsigned unused update upgrade upload vector vendor verification verified
verify version virtual visible visitor waiting wallet warning webhook website weekly weight welcome whitespace widget
wildcard window within without worker wrapper write wrong yield
advisory arbitrary attack attacker bypass disclosure exploit forgery inject injection malicious overflow privilege
reproduce sanitize severity traversal upstream vulnerability vulnerable
"""
_WORDS = frozenset(_LISTED.split())


def is_ordinary(value: str) -> bool:
    """For a value of letters, spaces and underscores. Capitals mark a keyword or a constant."""
    words = [word.lower() for word in _WORD.findall(value)]
    return value.isupper() or all(len(word) < _SHORTEST_UNUSUAL or _is_listed(word) for word in words)


def _is_listed(word: str) -> bool:
    stems = {word.removesuffix(ending) for ending in _ENDINGS} | {word.removesuffix("ing") + "e"}
    return not _WORDS.isdisjoint(stems) or is_common(word)
