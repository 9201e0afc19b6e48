from pathlib import Path

import pytest

from ucwm.rules.folders import read_layers
from ucwm.screening.authoring import ScreeningPack
from ucwm.workbench import workbench

pytestmark = pytest.mark.slow


def findings(folders):
    """What `ucwm rules check` and `test` would say of each rule."""
    bench = workbench(read_layers(folders), "en", ["screening"])
    assert bench.load_problems() == []
    found = {}
    for key in bench.select([], shipped=False):
        report = bench.test(key)
        assert report.examples
        problems = [
            *bench.inspect(key),
            *bench.probe(key),
            *report.unreached,
            *(p for p, _ in report.failures),
        ]
        found[report.name] = [problem.message for problem in problems]
    return found


def test_the_example_routes_agree_with_their_translations():
    example = Path(__file__).parents[2] / "examples" / "routing"
    assert findings([example]) == {"calculator": [], "code": [], "search": [], "default": []}


def test_scaffolded_routes_work_side_by_side(write):
    files = ScreeningPack.scaffold("billing", "screening") | ScreeningPack.scaffold(
        "to_tech-desk", "screening"
    )
    assert findings([write(files)]) == {"billing": [], "to_tech-desk": []}


@pytest.mark.parametrize(
    ("old", "new", "messages"),
    [
        ("Where it forwards to", "It forwards to sales", ["the Datalog's target is billing, and this"]),
        ("FORWARD to billing", "FORWARD to sales", ["expected the target sales, but it was billing"]),
        ("FORWARD to billing", "FORWARD at 0.5", ["expected the severity 0.5, but it was 0.0"]),
        (
            "Here is a note about billing for the right desk.",
            "billing",
            ["expected billing to decide, but UG-005 did"],
        ),
        ('warm."', 'warm." -> maybe', ["cannot read 'maybe'"]),
    ],
)
def test_a_translation_that_drifts_is_reported(write, old, new, messages):
    files = ScreeningPack.scaffold("billing", "screening")
    path = "translations/screening/billing.md"
    found = findings([write(files | {path: files[path].replace(old, new)})])["billing"]
    assert [message[: len(start)] for message, start in zip(found, messages, strict=True)] == messages
