from tests.extract.shipped.reading import cases


@cases(
    {
        "Ines sold the old loom to Omar.": [("Ines", "Omar", "the old loom")],
        "Ines gave Omar a bag of wool yesterday.": [("Ines", "Omar", "a bag of wool")],
        "Omar bought the loom from Ines for $50.": [("Ines", "Omar", "the loom")],
        "Omar bought Ines a drink.": [(None, "Ines", "a drink")],
        "The loom was sold to Omar by Ines.": [("Ines", "Omar", "The loom")],
        "The loom was bought by Omar from Ines.": [("Ines", "Omar", "The loom")],
        "Omar was given the loom by his aunt.": [("his aunt", "Omar", "the loom")],
        "My bike was stolen.": [(None, None, "My bike")],
        "She has already paid the plumber $200.": [("She", "the plumber", "$200")],
        "Maya sold a vase and two chairs to Mrs. Okafor.": [("Maya", "Mrs. Okafor", "a vase and two chairs")],
        "Ines sold the car a year ago.": [("Ines", None, "the car")],
        "We paid Omar.": [("We", "Omar", None)],
        "Ines sold her canoe last week.": [("Ines", None, "her canoe")],
        "He handed the keys over to the new owner.": [("He", "the new owner", "the keys")],
        "Acme Corp sells 300 shares for $5 to Bolt Ltd.": [("Acme Corp", "Bolt Ltd", "300 shares")],
        "On Monday the owner of the shop lent me her van.": [("the owner of the shop", "me", "her van")],
        "Send $50 to Maria.": [(None, "Maria", "$50")],
        "Ana sent flowers to Omar.": [("Ana", "Omar", "flowers")],
        "Ines sold the car to pay her rent.": [("Ines", None, "the car")],
        "Tom borrowed a book from the library.": [("the library", "Tom", "a book")],
        "Ines did not sell the loom. It took an hour. He gave a speech. She left the house.": [],
    }
)
def test_transfer(engine, text, expected):
    found = [each.fields.values() for each in engine.extract(text, ["transfer"])]
    assert [tuple(span and span.text for span in fields) for fields in found] == expected
