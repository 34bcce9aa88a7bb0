from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from findings.coverage import CoverageTotals

register = template.Library()

_MIN_WIDTH_SHARE = 0.012  # Of the bar, so that one failed file among thousands still shows.


@register.filter
def coverage_bar(figures: CoverageTotals) -> SafeString:
    """An SVG, whose widths need no inline style."""
    parts, left = [], 0.0
    for state, files in figures.by_state:
        width = 1000 * max(files / figures.files, _MIN_WIDTH_SHARE)
        parts.append((state, f"{left:.1f}", f"{width:.1f}", f"{state.label}: {files:,}"))
        left += width
    return format_html(
        '<svg class="bar" viewBox="0 0 {} 10" preserveAspectRatio="none" role="img" aria-label="{}">{}</svg>',
        f"{left:.1f}",
        ", ".join(part[-1] for part in parts) or "No files",
        format_html_join("", '<rect class="{}" x="{}" width="{}" height="10"><title>{}</title></rect>', parts),
    )
