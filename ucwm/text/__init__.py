"""From text to facts: tokens, sentences, numbers and keyword classes. Nothing here knows about Datalog."""
