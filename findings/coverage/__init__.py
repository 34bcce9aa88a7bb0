"""What runs have examined, and what they have not. Coverage is not recall."""

from findings.coverage.cache import coverage, refresh_stale
from findings.coverage.survey import CoverageSurvey, survey_of_run, survey_of_tool
from findings.coverage.values import (
    CoverageGap,
    CoverageOverview,
    CoverageReport,
    CoverageTotals,
    FileState,
    FolderEntry,
    FolderPage,
    ToolSummary,
)

__all__ = [
    "CoverageGap",
    "CoverageOverview",
    "CoverageReport",
    "CoverageSurvey",
    "CoverageTotals",
    "FileState",
    "FolderEntry",
    "FolderPage",
    "ToolSummary",
    "coverage",
    "refresh_stale",
    "survey_of_run",
    "survey_of_tool",
]
