"""Properties of the extractors of dates and times. Their examples are in their translations."""

import calendar
import random
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekdays

from tests.support import json_lines

NOW = datetime(2031, 5, 7, 9)  # A Wednesday.
TODAY = NOW.date()
KINDS = ["date", "time", "duration", "period", "datetime"]
ORDINALS = ["first", "second", "third", "fourth"]


def values(engine, kind, text, now=NOW, **options):
    return [each.fields["value"] for each in engine.extract(text, [kind], now=now, **options)]


def assert_right_or_null(engine, kind, cases, least_right):
    """Every record has the known value or none, and enough have it that nulls alone cannot pass."""
    found = engine.extract_many([text for text, _ in cases], [kind], now=NOW)
    given = [{each.fields["value"] for each in records} - {None} for records in found]
    assert [(*case, got) for case, got in zip(cases, given, strict=True) if got - {case[1]}] == []
    assert sum(map(bool, given)) >= least_right * len(cases)


def some_day(chance):
    return date(chance.randrange(1700, 2150), chance.randrange(1, 13), 1) - timedelta(
        chance.randrange(-27, 4)
    )


def plain_date(chance):
    day, weekday, nth = some_day(chance), chance.randrange(7), chance.randrange(4)
    first = day.replace(day=1)
    return chance.choice(
        [
            (f"{day.day} {day:%B %Y}", day),
            (f"{day:%A, %b} {day.day}, {day.year}", day),
            (day.isoformat(), day),
            ("tomorrow", TODAY + timedelta(1)),
            ("the day before yesterday", TODAY - timedelta(2)),
            (f"next {calendar.day_name[weekday]}", TODAY + timedelta(5 + weekday)),
            (f"Easter {day.year}", easter(day.year)),
            (f"the end of {day:%B %Y}", day + relativedelta(day=31)),
            ("the start of next month", date(2031, 6, 1)),
            (
                f"the {ORDINALS[nth]} {calendar.day_name[weekday]} of {day:%B %Y}",
                first + relativedelta(weekday=weekdays[weekday](nth + 1)),
            ),
            (
                f"the last {calendar.day_name[weekday]} in {day:%B %Y}",
                first + relativedelta(day=31, weekday=weekdays[weekday](-1)),
            ),
        ]
    )


def moved(chance, text, day):
    """The last two are beyond the rules, and must give null."""
    sign, word = chance.choice([(1, "after"), (-1, "before")])
    count, unit = chance.randrange(2, 99), chance.choice(["days", "weeks", "months", "years"])
    weekday, nth = chance.randrange(7), chance.randrange(4)
    name = calendar.day_name[weekday]
    return chance.choice(
        [
            (f"{count} {unit} {word} {text}", day + relativedelta(**{unit: sign * count})),
            (f"a month and 3 days {word} {text}", day + relativedelta(months=sign, days=3 * sign)),
            (f"the day {word} {text}", day + timedelta(sign)),
            (
                f"the {ORDINALS[nth]} {name} {word} {text}",
                day + relativedelta(days=sign, weekday=weekdays[weekday](sign * (nth + 1))),
            ),
            (f"the {name} nearest to {text}", day + relativedelta(days=-3, weekday=weekday)),
            (f"the eve of {text}", day - timedelta(1)),
            (f"five working days {word} {text}", day + timedelta(7 * sign)),
        ]
    )


@pytest.mark.parametrize(("depth", "least_right"), [(0, 1), (1, 0.6), (2, 0.1), (3, 0)])
def test_a_composed_date_is_right_or_null(engine, depth, least_right):
    chance, cases = random.Random(depth), []
    for _ in range(150):
        text, day = plain_date(chance)
        for _ in range(depth):
            text, day = moved(chance, text, day)
        cases.append((f"It is due {text}.", day.isoformat()))
    assert_right_or_null(engine, "date", cases, least_right)


def test_a_composed_length_is_right_or_null(engine):
    chance, cases = random.Random(0), []
    units = {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1}
    for _ in range(200):
        names = chance.sample(list(units), chance.randrange(1, 4))
        if chance.random() < 0.8:
            joiner, names = chance.choice([" ", ", ", " and "]), sorted(names, key=units.get, reverse=True)
        else:
            joiner = " "
        counts = [chance.randrange(2, 7) for _ in names]
        words = [f"{count} {name}s" for count, name in zip(counts, names, strict=True)]
        part, more = chance.choice([("", 0), ("a half", 0.5), ("three quarters", 0.75)])
        if part:
            words[-1] = chance.choice([f"{words[-1]} and {part}", f"{counts[-1]} and {part} {names[-1]}s"])
            counts[-1] += more
        total = sum(count * units[name] for count, name in zip(counts, names, strict=True))
        cases.append((f"It takes {joiner.join(words)}.", total))
    assert_right_or_null(engine, "duration", cases, 0.8)


def test_a_range_shares_what_its_ends_leave_open(engine):
    chance, cases = random.Random(0), []
    for _ in range(150):
        first = some_day(chance)
        last = first + timedelta(chance.choice([chance.randrange(1, 9), chance.randrange(1, 360)]))
        forms = [
            f"from {first.day} {first:%B} to {last.day} {last:%B %Y}",
            f"between {first:%b} {first.day} and {last:%b} {last.day}, {last.year}",
            f"{first.day} {first:%B %Y} until {last.day} {last:%B}",
            f"{first} - {last}",
        ]
        if first.month == last.month and first.year == last.year:
            forms = [
                f"{first:%B} {first.day}-{last.day}, {last.year}",
                f"{first.day}-{last.day} {last:%B %Y}",
            ]
        cases.append((f"We are away {chance.choice(forms)}.", f"{first}/{last}"))
    assert_right_or_null(engine, "period", cases, 1)


def test_offsets_are_those_of_zoneinfo(engine):
    """Around each change of the clocks, and null in the hour that it skips or repeats."""
    texts, expected = [], []
    for name in ["America/New_York", "Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu"]:
        noons = [datetime(2030, 1, 1, 12, tzinfo=ZoneInfo(name)) + timedelta(n) for n in range(365)]
        changes = [each for each in noons if each.utcoffset() != (each - timedelta(1)).utcoffset()]
        for day in [noons[0], noons[-1], *changes]:
            for minutes in range(0, 200, 20):
                moment = datetime.combine(day, time(*divmod(minutes, 60)), day.tzinfo)
                texts.append(f"{moment:%Y-%m-%d %H:%M} {name}")
                settled = moment.utcoffset() == moment.replace(fold=1).utcoffset()
                expected.append([moment.isoformat() if settled else None])
    found = engine.extract_many(texts, ["datetime"])
    assert [[each.fields["value"] for each in records] for records in found] == expected
    assert [None] in expected


@pytest.mark.parametrize("now", [datetime.min, datetime.max, None])
def test_the_ends_of_the_calendar_raise_nothing(engine, now):
    text = (
        "yesterday at 3pm ET, tomorrow at 1am Tokyo time, last Easter, next week, the last 3 years, week 53, "
        "Feb 29, this decade, in 99999999999 days, 9000 years ago, 1e300 years, 0000-00-00, 31/02/0000, "
        "1/1/0001 00:10 Asia/Tokyo, 12/31/9999 23:59 PT, Q9 2031, the 0th of May, 25:61 UTC+99"
    )
    for record in engine.extract(text, KINDS, now=now):
        if record.kind == "date" and record.fields["value"]:
            date.fromisoformat(record.fields["value"])
    assert values(engine, "date", "3 May 2031 or 30 February 2031", now) == ["2031-05-03", None]


def test_the_callers_order_comes_before_the_texts(engine):
    text = "03/05/2031 or 25/05/2031"
    assert values(engine, "date", text, day_first=False) == ["2031-03-05", "2031-05-25"]
    assert values(engine, "date", f"{text} or 05/26/2031") == [None, "2031-05-25", "2031-05-26"]


def test_a_batch_gives_each_text_its_own_calendar(engine):
    texts = [
        "03/05/1931",
        "no date here",
        "25/05/2031 at 9am ET",
        "Oct 6-17 1999",
        "200 years ago",
        "for 18 months",
    ]
    alone = [engine.extract(text, KINDS, now=NOW) for text in texts]
    assert list(engine.extract_many(texts, KINDS, now=NOW)) == alone


@pytest.mark.parametrize("kind", KINDS)
def test_a_record_has_a_proof(engine, kind):
    explanation = engine.explain(kind, "Stay Oct 6-17 for 11 nights, from tomorrow at 3pm ET.", now=NOW)
    assert explanation.records
    assert explanation.tree.children[0].holds


def test_the_known_faults_stay_mended(engine, shared_data):
    for row in json_lines(shared_data / "faults" / "values.jsonl"):
        if row["extractor"] in KINDS:
            found = values(engine, row["extractor"], row["text"], row.get("now"))
            assert found == row.get("values", found), row["text"]
            assert not set(found) & set(row.get("never", ())), row["text"]
            if "period" in row:
                assert row["period"] in values(engine, "period", row["text"], row.get("now"))
