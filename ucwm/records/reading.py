"""What a user may say about how a file is to be read."""

from dataclasses import dataclass

FORMATS = ("text", "jsonl", "json", "csv", "tsv", "parquet", "excel")
QUOTINGS = ("double", "backslash", "none")


@dataclass(frozen=True)
class Reading:
    """Each field is a flag of the commands that read records. None leaves it to the file."""

    column: str = "text"
    """The field that holds the text: a name, or a path such as `messages.0.content`."""
    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    quoting: str | None = None
    header_line: int | None = None


AS_SAVED = Reading()
