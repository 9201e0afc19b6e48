from tests.extract.shipped.reading import cases, values


@cases(
    {
        "We sold 1,200 of them, then half a million": [1200, 500_000],
        "in nineteen eighty four": [1984],
        "2^10 and one over eight": [1024, 0.125],
        "two out of five agreed": [0.4, 2, 5],
        "an mp3 over 5G": [],
        "no one came on 2031-05-03 at 10:30": [],
        "the 3rd of 200lbs": [200],
    }
)
def test_number(engine, text, expected):
    assert values(engine, "number", text) == expected


@cases(
    {
        "up 3.5%, then twelve per cent, then -2 percent": [3.5, 12, -2],
        "half a percent": [0.5],
        "10-15% or between 20 and 30 percent": [10, 15, 20, 30],
        "7,5 %": [7.5],
        "https://example.org/a%20b%20c": [],
    }
)
def test_percent(engine, text, expected):
    assert values(engine, "percent", text) == expected


@cases(
    {
        "the first, the 22nd, the twenty-third and the one hundredth": [1, 22, 23, 100],
        "a second chance": [2],
        "wait a second, or 1 second, for a thirty second clip": [],
        "a third of them, at first": [],
    }
)
def test_ordinal(engine, text, expected):
    assert values(engine, "ordinal", text) == expected


@cases(
    {
        "Pay $5, €1.250,75 or £2.4M": [(5, "USD"), (1250.75, "EUR"), (2_400_000, "GBP")],
        "The balance is -$420.50.": [(-420.5, "USD")],
        "a $5 note, A$5, C$ 7, $9 CAD, US$3": [(5, "USD"), (5, "AUD"), (7, "CAD"), (9, "CAD"), (3, "USD")],
        "20 pesos, 30 Mexican pesos, ¥500, 8 Jamaican dollars": [
            (20, None),
            (30, "MXN"),
            (500, None),
            (8, None),
        ],
        "five dollars and ten cents": [(5.1, "USD")],
        "it costs two pounds fifty": [(2.5, "GBP")],
        "50 cents, 20p or a dollar": [(0.5, None), (0.2, "GBP"), (1, "USD")],
        "half a million euros or 25 lakh rupees": [(500_000, "EUR"), (2_500_000, "INR")],
        "$5-10 million": [(5_000_000, "USD"), (10_000_000, "USD")],
        "between 20 and 30 Swiss francs": [(20, "CHF"), (30, "CHF")],
        "9223372036854775807 MEUR": [(2.0**63 * 1e6, "EUR")],
        "Rs 5; 75¢": [(5, "INR"), (0.75, None)],
        "Bring 2 $5 notes": [(5, "USD")],
        "In 2019 USD 5 million was lost": [(5_000_000, "USD")],
        "Rs. 500, 12,50 € and 3 billion won": [(500, "INR"), (12.5, "EUR"), (3_000_000_000, "KRW")],
        "$4 and 32 apples": [(4, "USD")],
        "She weighs 130 pounds. Try 5 times. Seat 12K. Number 3 won.": [],
    }
)
def test_money(engine, text, expected):
    assert values(engine, "money", text) == expected


@cases(
    {
        "a 5km run, a six-mile walk, 1.8m": [(5, "kilometre"), (6, "mile"), (1.8, "metre")],
        "two and a half cups, half an inch, a mile and a half": [(2.5, "cup"), (0.5, "inch"), (1.5, "mile")],
        "-5°C or 98.6 degrees Fahrenheit": [(-5, "degree Celsius"), (98.6, "degree Fahrenheit")],
        "90 km/h or sixty miles per hour": [(90, "kilometre per hour"), (60, "mile per hour")],
        "20 m², 3 sq ft, 4 cubic metres": [(20, "square metre"), (3, "square foot"), (4, "cubic metre")],
        "5 mg/kg and 2 g/cm3": [(5, "milligram per kilogram"), (2, "gram per cubic centimetre")],
        "5'6\", six foot three, 7 lb 8 oz": [(5.5, "foot"), (6.25, "foot"), (7.5, "pound")],
        "100/km2": [(100, "per square kilometre")],
        "5-10 kg": [(5, "kilogram"), (10, "kilogram")],
        "12 in long": [(12, "inch")],
        "3 in Paris on 5G, for $5m, in seat 4F, with 2 t-shirts": [],
        "It costs 20 pounds": [],
        "She weighs 130 pounds": [(130, "pound")],
    }
)
def test_measure(engine, text, expected):
    assert values(engine, "measure", text) == expected
