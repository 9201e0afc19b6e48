"""One Datalog question, asked of a text or of a whole corpus."""
