"""What runs have examined, and what they have not. Coverage is not recall."""

from findings.coverage.cache import coverage, refresh_stale
from findings.coverage.survey import Survey, survey_of_run, survey_of_tool
from findings.coverage.values import Coverage, Entry, Figures, FileState, Folder, Listed, Overview, Series

__all__ = [
    "Coverage",
    "Entry",
    "Figures",
    "FileState",
    "Folder",
    "Listed",
    "Overview",
    "Series",
    "Survey",
    "coverage",
    "refresh_stale",
    "survey_of_run",
    "survey_of_tool",
]
