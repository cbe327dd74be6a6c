"""Users' text, made safe to show."""

import re

# Control characters, and those that turn the direction of the text around them.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str) -> str:
    """With control characters spelt out, so that a terminal shows them and does not obey them."""
    return CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
