"""Facts that a library or some arithmetic works out from a few tokens."""

from functools import partial

from ucwm.text.schema import SPAN, Relation
from ucwm.text.values import amounts, days, fields, identifiers, months, regional, strings, zones

_private = partial(Relation, private=True)

RELATIONS = (
    Relation("value", (*SPAN, "amount"), "a number with the value {amount}", make=amounts.values),
    _private("cardinal_value", (*SPAN, "amount"), "the number {amount}", make=amounts.cardinals),
    _private(
        "unsettled_number",
        SPAN,
        "numerals that are too long or can be read in two ways",
        make=amounts.unsettled,
    ),
    _private("ordinal_value", (*SPAN, "rank"), "the ordinal of {rank}", make=amounts.ranks),
    _private(
        "digit_pair",
        ("mark", *SPAN, "first", "second"),
        "the digits {first} and {second}, parted by {mark}",
        keyed=True,
        make=fields.pairs,
    ),
    _private(
        "digit_triple",
        ("mark", *SPAN, "first", "second", "third"),
        "the digits {first}, {second} and {third}, parted by {mark}",
        keyed=True,
        make=fields.triples,
    ),
    _private(
        "calendar_today",
        ("position", "day", "year", "month", "given"),
        "today, in month {month} of {year} (given by the caller: {given})",
        make=days.today,
    ),
    _private("calendar_clock", ("position", "second"), "now, {second} seconds into the day", make=days.clock),
    _private(
        "calendar_day_first",
        ("position", "setting"),
        "the caller's word on whether days come before months: {setting}",
        make=days.day_first,
    ),
    _private(
        "calendar_holiday",
        (*SPAN, "year", "day"),
        "a holiday, as it falls in {year}",
        make=days.holidays,
        classes=(days.HOLIDAYS,),
    ),
    _private(
        "calendar_month",
        ("position", "month", "first", "last"),
        "a month of the calendar, from day {first} to day {last}",
        make=months.by_month,
        classes=months.CLASSES,
    ),
    _private(
        "calendar_month_near",
        ("position", "hundred", "month", "first", "last", "name"),
        "the month {name}, from day {first} to day {last}",
        make=months.by_day,
        classes=months.CLASSES,
    ),
    _private("written_offset", (*SPAN, "offset"), "the offset {offset}", make=zones.written_offsets),
    _private(
        "zone_of_place", (*SPAN, "zone"), "the time zone {zone}", make=zones.places, classes=zones.CLASSES
    ),
    _private(
        "zone_offset_during",
        ("position", "zone", "year", "since", "until", "offset"),
        "a part of {year} in which {zone} has the offset {offset}",
        make=zones.offsets,
        classes=(*zones.CLASSES, *months.CLASSES),
    ),
    _private("region_code", ("position", "code"), "the region {code}", make=regional.codes),
    _private(
        "region_calendar",
        ("position", "day_first", "week_start"),
        "the region's calendar (days before months: {day_first}; first weekday, from 0 on Monday: {week_start})",
        make=regional.calendars,
    ),
    _private(
        "region_currency",
        ("position", "unit", "code"),
        "a region whose {unit} is {code}",
        make=regional.currencies,
    ),
    _private(
        "normal_form",
        ("shape", *SPAN, "text"),
        "a string that passes the checks for its shape",
        keyed=True,
        make=identifiers.normal_forms,
    ),
    _private(
        "written_string",
        ("form", *SPAN, "length"),
        "a string of {length} characters, of the form {form}",
        keyed=True,
        make=strings.strings,
        classes=strings.CUES,
    ),
    _private("cell_start", ("position",), "the first token of a table's cell", make=strings.cell_starts),
)
