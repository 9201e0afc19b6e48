import pytest

from ucwm.classify.authoring import ClassifyPack

CUES = """\
label,cue,weight,mark
billing,charge,,
billing,invoice,0.1,
billing,receipt,0.2,
billing,parcel,-0.5,
billing,late,9,Banned
delivery,parcel,,
delivery,late,0.7,
delivery,tracking number,2,
"""


@pytest.fixture
def folder(write):
    """The scaffold of the classifier `intent`, with the cues above and any more files."""

    def folder(**more):
        files = {**ClassifyPack.scaffold("intent", "classify"), "rules_cozo/tables/intent_cues.csv": CUES}
        files["rules_cozo/classify/intent.cozo"] += more.pop("datalog", "")
        return write({f"mine/{path}": text for path, text in (files | more).items()}) / "mine"

    return folder
