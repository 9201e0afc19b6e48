import random
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from tests.extract.shipped.reading import cases, values

WRITTEN = {
    "3 May 2031; May 3rd, 2031; 2031-05-03; 03-May-31; Sat, 3 May '31": ["2031-05-03"] * 5,
    "the nineteenth of may nineteen eighty four": ["1984-05-19"],
    "july fourth seventeen seventy six": ["1776-07-04"],
    "june first two thousand and five": ["2005-06-01"],
    "march twenty one twenty oh nine": ["2009-03-21"],
    "Sept. 11, 2001 and 25.12.1999 and 12/25/99": ["2001-09-11", "1999-12-25", "1999-12-25"],
    "2031-05-03T09:00:00Z": ["2031-05-03"],
    "2020 May 3 or 15 August 947": ["2020-05-03", "0947-08-15"],
    "May 3-5, 2030": ["2030-05-03", "2030-05-05"],
    "from 28 December to 2 January 2030": ["2029-12-28", "2030-01-02"],
    "the last Friday of March 2030": ["2030-03-29"],
    "Easter 2018 and Thanksgiving 2020": ["2018-04-01", "2020-11-26"],
    "a month after 31 January 2032": ["2032-02-29"],
    "30 February 2031, 29 February 2031, 13/13/2031": [],
    "May 2031, in may twenty twenty, these 3 may fail, version 1.2.30, 3/4 cup, we sat in the sun": [],
}


@cases(WRITTEN)
def test_a_whole_date_needs_no_now(engine, text, expected):
    assert values(engine, "date", text) == values(engine, "date", text, now=None) == expected


@cases(
    {
        "today, tomorrow, the day after tomorrow, last night": [
            "2031-05-07",
            "2031-05-08",
            "2031-05-09",
            "2031-05-06",
        ],
        "on Friday": ["2031-05-09"],
        "It arrived on Friday": ["2031-05-02"],
        "She said Monday that it will open Tuesday": ["2031-05-05", "2031-05-13"],
        "this Sunday, next Friday, last Friday": ["2031-05-11", "2031-05-16", "2031-05-02"],
        "Thursday next week": ["2031-05-15"],
        "this coming Wednesday": ["2031-05-14"],
        "in two weeks; 3 days ago; a year from now": ["2031-05-21", "2031-05-04", "2032-05-07"],
        "book it for the 19th": ["2031-05-19"],
        "on the 2nd": ["2031-06-02"],
        "It was sent on the 19th": ["2031-04-19"],
        "the 4th of next month, the 11th of this month": ["2031-06-04", "2031-05-11"],
        "the nineteenth of may": ["2031-05-19"],
        "next month on the 20th": ["2031-06-20"],
        "in two weeks on Friday": ["2031-05-23"],
        "March 8th": ["2032-03-08"],
        "She left on November 3": ["2030-11-03"],
        "Friday the 13th": ["2031-06-13"],
        "Monday, June 2": ["2031-06-02"],
        "from the 3rd to the 5th of June": ["2031-06-03", "2031-06-05"],
        "for 3 days from June 5th": ["2031-06-05"],
        "June 3 next year": ["2032-06-03"],
        "the first Monday of June": ["2031-06-02"],
        "the last day of the month": ["2031-05-31"],
        "the day before Christmas": ["2031-12-24"],
        "last Christmas": ["2030-12-25"],
        "on 22/06": ["2031-06-22"],
        "every Monday, on the 3rd floor, in 3 business days": [],
        "She did it in 3 days": [],
    }
)
def test_a_relative_date_has_a_value_only_with_now(engine, text, expected):
    assert values(engine, "date", text) == expected
    assert values(engine, "date", text, now=None) == [None] * len(expected)


def test_a_day_beyond_the_calendar_is_none(engine):
    assert values(engine, "date", "yesterday or May 3", now=datetime.min) == ["0001-05-03"]
    assert values(engine, "date", "tomorrow or December 30", now=datetime.max) == ["9999-12-30"]


def test_the_caller_settles_the_order_of_day_and_month(engine):
    found = [engine.extract("03/05/2031", ["date"], day_first=first)[0] for first in (True, False, None)]
    assert [(each.fields["value"], each.confidence) for each in found] == [
        ("2031-05-03", 0.95),
        ("2031-03-05", 0.95),
        ("2031-03-05", 0.6),
    ]
    assert values(engine, "date", "25/05/2031", day_first=False) == ["2031-05-25"]


def test_the_rules_count_as_dateutil_does(engine):
    chance = random.Random(0)
    texts, expected = [], []
    for _ in range(300):
        day = date(chance.randrange(1600, 2150), chance.randrange(1, 13), 1) - timedelta(chance.randrange(4))
        count, unit = chance.randrange(1, 99), chance.choice(["days", "weeks", "months", "years"])
        sign, word = chance.choice([(1, "after"), (-1, "before")])
        texts.append(f"{count} {unit} {word} {day:%d %B %Y}")
        expected.append([(day + relativedelta(**{unit: sign * count})).isoformat()])
    found = engine.extract_many(texts, ["date"], now=datetime(2031, 5, 7))
    assert [[each.fields["value"] for each in records] for records in found] == expected


@cases(
    {
        "7:56:30 pm, 18:30, 8.10 p.m., 6am": ["19:56:30", "18:30:00", "20:10:00", "06:00:00"],
        "12 am, 12:15 pm, noon, midnight": ["00:00:00", "12:15:00", "12:00:00", "00:00:00"],
        "wake me at six thirty am": ["06:30:00"],
        "seven oh five p m": ["19:05:00"],
        "set an alarm for five forty five": ["05:45:00"],
        "half past 6 in the evening": ["18:30:00"],
        "quarter to 12 in the morning": ["11:45:00"],
        "quarter to 1 in the afternoon": ["12:45:00"],
        "at ten to six, twenty past four": ["05:50:00", "04:20:00"],
        "five o'clock in the afternoon": ["17:00:00"],
        "evening 6:30; tonight at 8; at 7 tomorrow morning": ["18:30:00", "20:00:00", "07:00:00"],
        "11 at night, 1 at night": ["23:00:00", "01:00:00"],
        "3-5pm and from 9 to 5 pm": ["15:00:00", "17:00:00", "09:00:00", "17:00:00"],
        "at 0730 hours or 730pm": ["07:30:00", "19:30:00"],
        "around 7 tonight; at 18h30; eighteen hundred hours": ["19:00:00", "18:30:00", "18:00:00"],
        "at half six": ["06:30:00"],
        "2031-05-03T09:15:00+02:00": ["09:15:00"],
        "in 20 minutes": ["09:20:00"],
        "a table for 2 tonight, at 5 dollars, five to six people, a 1:25 scale, 25:70, at 3 Elm Road": [],
    }
)
def test_time(engine, text, expected):
    assert values(engine, "time", text) == expected


def test_a_time_from_now_has_no_value_without_now(engine):
    assert values(engine, "time", "in 20 minutes", now=None) == [None]


@cases(
    {
        "3 minutes; an hour; a 15-minute call; 250 ms": [180, 3600, 900, 0.25],
        "half an hour; an hour and a half; two and a half days": [1800, 5400, 216_000],
        "three quarters of an hour": [2700],
        "1 hour, 30 minutes and 5 seconds": [5405],
        "1h30m; two hours thirty; 1:30 hours": [5400, 9000],
        "a couple of weeks; 2 months; a year": [1_209_600, 5_184_000, 31_536_000],
        "3-5 days": [259_200, 432_000],
        "a thirty second timer": [30],
        "0.1 hours": [360],
        "wait a second": [1],
        "a second chance, twice a day, $5 a month, 30 years old, the 1990s, the 3rd day, a few days": [],
    }
)
def test_duration(engine, text, expected):
    assert values(engine, "duration", text) == expected
