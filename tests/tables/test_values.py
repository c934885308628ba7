import datetime as dt

from mediakin.objects import Fact, Item
from mediakin.tables.values import with_facts


def test_facts_take_their_types_from_their_values():
    sent = dt.datetime(2024, 2, 1, 23, 30, tzinfo=dt.timezone(dt.timedelta(hours=-8)))
    facts = {"sender": " Ann\n Lee\0", "date": sent, "pages": 3, "to": " ", "copy": None}
    assert with_facts(Item("text", "a.eml", ""), facts).facts == (
        Fact("sender", "Ann Lee", "string"),
        Fact("date", "2024-02-01T23:30:00", "timestamp[us]"),
        Fact("pages", "3", "int64"),
    )
