"""Learning readable rules from examples.

`material` tidies the examples, and `privacy` marks the words that must stay out of the folder. For a classifier,
`cues` finds what could count, and `course` fits a `scorecard` to them and to the `background`, by `trials` and perhaps
with a `teacher`. `slots` does the same for an extractor. `drafting` puts each `rule` in a draft of the `folder`, with
its `cue_table` and its `english`, `keeping` a person's edits. `suggest` mends a hand-written gate.
"""

from ucwm.learning.learner import Learnt, learn

__all__ = ["Learnt", "learn"]
