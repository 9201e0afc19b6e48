"""Results as JSON that any client can parse."""

import json


def to_json(value: object, indent: int | None = None) -> str:
    """In ASCII, which alone can carry half a surrogate pair back to a caller who sent one.

    A rule's rows may hold what JSON lacks. Infinity and NaN become null, and bytes are written out.
    """
    separators = None if indent else (",", ":")
    try:
        return json.dumps(value, indent=indent, separators=separators, allow_nan=False, default=repr)
    except ValueError:
        return to_json(json.loads(json.dumps(value, default=repr), parse_constant=lambda _: None), indent)
