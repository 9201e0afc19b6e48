"""Learning readable rules from examples.

`material` tidies the examples, `cues` finds what could count, and `course` fits a `scorecard` to them, by `trials`
and perhaps with a `teacher`. `folder`, `cue_table` and `english` write it down. `suggest` mends a hand-written gate.
"""

from ucwm.learning.learner import Learnt, learn

__all__ = ["Learnt", "learn"]
