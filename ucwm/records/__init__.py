"""Files of records: text lines, JSON, CSV, TSV, Parquet and workbooks. Knows nothing of gates.

Reading streams. A fault in one record travels with that record, and the rest are still read;
a fault in the whole file raises `InputError`.

    with open_records("in.csv", ["text"]) as records:
        for record in records:
            text = record.text("text")  # Raises InputError if this record is bad.

    write_records("out.parquet", rows)  # In place of the old file only once it is whole.
"""

from ucwm.records.files import RecordFile, open_records
from ucwm.records.finding import find_files
from ucwm.records.reading import FORMATS, Reading
from ucwm.records.record import Record, carry
from ucwm.records.tables import Table, read_table, typed_records
from ucwm.records.writing import atomic_output, write_records

__all__ = [
    "FORMATS",
    "Reading",
    "Record",
    "RecordFile",
    "Table",
    "atomic_output",
    "carry",
    "find_files",
    "open_records",
    "read_table",
    "typed_records",
    "write_records",
]
