"""The sizes past which input is refused."""

MAX_CHARS = 1_000_000
"""Of a text or its context, unless the engine is told otherwise."""

MAX_RULE_BYTES = 1_000_000
"""Of a rule or its translation."""

MAX_TABLE_BYTES = 50_000_000
"""Of a keyword table."""

MAX_TABLE_ROWS = 2_000_000
"""Of a user's table."""

MAX_FACT_ROWS = 100_000
"""Of one relation of the facts that come with a call."""

MAX_NESTING = 10
"""Of brackets in a rule. Cozo's parser takes twice as long for each level."""

MAX_ALTERNATIVES = 256
"""Of the clauses that one clause's `or`s multiply out to."""

MAX_CLAUSE_TERMS = 500
"""Of the conditions and operators in one clause. Cozo recurses once for each."""

MAX_PATTERN_CHARS = 5_000

MAX_PIECES = 100
"""Of the words, classes, relations and gaps in one pattern."""

MAX_REPEATS = 20
"""Of the piece before a `+`."""

MAX_GAP = 60
"""Of the tokens that one `~` passes over."""

MAX_REACH = 200
"""Of the tokens that a pattern can take, if each word, class and relation takes one."""

MAX_RECORD_CHARS = 16_000_000
"""Of one line or cell of a record file: room for the longest text with every character escaped."""

MAX_RECORD_NESTING = 50
"""Of the lists and objects in a JSON record."""

MAX_KNOWLEDGE_BYTES = 100_000_000
"""Of all the notes in a knowledge folder."""

MAX_TURNS = 10_000
"""Of a request's history."""

MAX_META_VALUES = 10_000
"""Of a request's metadata."""

MAX_BODY_BYTES = 16_000_000
"""Of an HTTP request: room for the longest text with every character escaped."""

MAX_BATCH_TEXTS = 10_000
"""Of one HTTP request."""

MAX_PLAYGROUND_CHARS = 20_000
"""Of a text in the playground, which redraws it at every key."""

MAX_PLAYGROUND_TOKENS = 300
"""Of the tokens whose facts the playground lists. The rules see them all."""

MAX_DRAFTS = 100
"""Of the rules that one playground page has edited."""
