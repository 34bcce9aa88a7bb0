from datetime import date


def format_day(when: date | None) -> str:
    """As in “3 Feb 2027”, for sentences that are stored, mailed or exported."""
    return f"{when.day} {when:%b %Y}" if when else "no date"
