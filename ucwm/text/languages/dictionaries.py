"""simplemma's dictionaries, which are slow to import and to unpack, and so are kept in the cache."""

import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from ucwm.cache import remembered
from ucwm.diagnostics import Source


def dictionary_of(code: str) -> Mapping[str, str]:
    spec = find_spec("simplemma")
    installed = Path(spec.origin).stat().st_mtime_ns if spec and spec.origin else 0
    return (
        _unpacked(Source(f"dictionary/{code}", str(installed))) if code.isascii() and code.isalpha() else {}
    )


@remembered
def _unpacked(source: Source) -> dict[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    try:
        packed = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(Path(source.path).name)
    except ValueError:
        return {}
    return {form: sys.intern(lemma) for form, lemma in packed.items()}
