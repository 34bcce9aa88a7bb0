"""Why a source has no file for a name that it met. Such a name never reads as a deleted file."""

from collections import defaultdict
from collections.abc import Mapping

from verifier.vocabulary import LabelledEnum

_NAMED = 3  # How many names a warning gives.


class LeftOut(LabelledEnum):
    """The values stand in a partial archive's manifest."""

    LINK = "link"
    FOLDER_LINK = "folder_link"
    UNREADABLE = "unreadable"
    OUTSIDE = "outside"
    REPLACED = "replaced"
    SUBMODULE = "submodule"
    SPARSE = "sparse"
    EMPTY_FOLDER = "empty_folder"

    @property
    def phrase(self) -> str:
        return _PHRASES[self]

    @property
    def hides_files(self) -> bool:
        """Otherwise all that it holds is listed, so nobody need be told."""
        return self not in (LeftOut.FOLDER_LINK, LeftOut.EMPTY_FOLDER)


_PHRASES = {
    LeftOut.LINK: "a link that is not followed",
    LeftOut.FOLDER_LINK: "a link to another of its folders",
    LeftOut.UNREADABLE: "not a file that can be read",
    LeftOut.OUTSIDE: "its name leads out of the archive",
    LeftOut.REPLACED: "a later entry has the same name",
    LeftOut.SUBMODULE: "a submodule whose files are not here",
    LeftOut.SPARSE: "outside a sparse checkout",
    LeftOut.EMPTY_FOLDER: "an empty folder, which may be a submodule",
}


def describe_left_out(source_name: str, left_out: Mapping[str, LeftOut]) -> list[str]:
    """One warning for each reason."""
    by_reason = defaultdict(list)
    for name, reason in sorted(left_out.items()):
        if reason.hides_files:
            by_reason[reason].append(name or "files")
    warnings = []
    for reason, names in by_reason.items():
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        warnings.append(f"{source_name}: left out {', '.join(names[:_NAMED])}{more} ({reason.phrase})")
    return warnings
