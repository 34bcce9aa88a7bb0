"""A report's texts are kept whole, so one that is too long to keep is refused."""

from collections.abc import Iterable

from msgspec.json import encode
from msgspec.structs import asdict

from verifier import limits
from verifier.errors import BadInput
from verifier.readers.loose import BadResult
from verifier.report import Discovery, Run, Unknown, Writing

_PLACES = ("path", "within", "address", "name")  # Of details.


def check_sizes(report_name: str, run: Run) -> None:
    subject = "it"
    try:
        _check_paths([*(gap.path for gap in run.gaps), *(file.path for file in run.files or ())])
        _check_paths([*run.manifests, *run.targets])
        _check_texts(gap.detail for gap in run.gaps)
        _check_texts(text for rule in run.rules for text in (rule.name, rule.help, rule.url))
        for opinion in (opinion for each in run.verifications for opinion in each.opinions):
            _check_texts((opinion.rationale, *opinion.missing_preconditions))
        for unknown in run.unknowns:
            check_unknown(unknown)
        for discovery in run.discoveries:
            subject = f"the finding {discovery.id}"
            check_discovery(discovery)
    except BadResult as fault:
        raise BadInput(f"{report_name}: {subject} {fault}.") from None


def check_discovery(discovery: Discovery) -> Discovery:
    component, exhibits = discovery.component, discovery.exhibits
    paths = [discovery.root, discovery.rule, component.name if component else ""]
    claim = "" if isinstance(discovery.details, Writing) else discovery.claim  # Its reader has a limit of its own.
    texts = [discovery.title, claim, *discovery.preconditions, *discovery.flags]
    for exhibit in exhibits:
        paths.append(exhibit.path)
        texts.append(exhibit.note)
    if discovery.details and len(encode(discovery.details)) > limits.PATH_DEPTH:
        for field, value in asdict(discovery.details).items():
            listed = [each for each in (value if type(value) is tuple else [value]) if type(each) is str]
            (paths if field in _PLACES else texts).extend(listed)
    _check_paths(paths)
    _check_texts(texts)
    return discovery


def check_unknown(unknown: Unknown) -> Unknown:
    _check_paths((unknown.path, unknown.component, unknown.consumer, *unknown.hints))
    _check_texts((unknown.assertion, *unknown.missing_preconditions))
    return unknown


def _check_texts(texts: Iterable[str]) -> None:
    for text in texts:
        if len(text) > limits.TEXT_CHARACTERS:
            raise BadResult(f"has a text of {len(text):,} characters; the limit is {limits.TEXT_CHARACTERS:,}")


def _check_paths(paths: Iterable[str]) -> None:
    for path in paths:
        if len(path) <= limits.PATH_DEPTH:
            continue
        if len(path) > limits.ADDRESS_CHARACTERS:
            raise BadResult(
                f"has a path or name of {len(path):,} characters; the limit is {limits.ADDRESS_CHARACTERS:,}"
            )
        if (depth := path.count("/")) > limits.PATH_DEPTH:
            raise BadResult(f"has a path with {depth:,} slashes; the limit is {limits.PATH_DEPTH}")
