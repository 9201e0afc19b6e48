"""Learning an extractor from spans: `kinds` and `cues` find what could count, and `course` fits a `scorecard`."""
