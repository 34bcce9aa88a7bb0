from dataclasses import dataclass

from django.contrib.auth.models import User

from findings.vocabulary import RunOrigin
from verifier.sources.checkout import Checkout


@dataclass(frozen=True)
class ImportOptions:
    full: bool = False  # The run examined every file with every rule.
    branch: str = ""  # Replaces the branch that the report names.
    origin: RunOrigin = RunOrigin.IMPORT
    # False for a run that looked at a part on purpose, such as one file or an analyst's lines: what it leaves out
    # keeps its presence, unless it examined that file.
    whole_scope: bool = True
    by: User | None = None
    job_id: int | None = None
    upload: str = ""  # The source's name in file storage, if it came as an upload.
    unrelated_source: str = ""  # The name of a source that was given and left out, as it is not the scanned one.
    checkout: Checkout | None = None  # What git says of the source.
    pinned_earlier: bool = False  # The source was picked from those that the project has.
    scope_inferred: bool = False
    caused_by: int | None = None  # Of a recheck: the run that brought its source.
