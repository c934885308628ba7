import pytest

from mediakin.words.locations import Locations

SOURCES = ["/home/me/photos", "/home/me/secret/shop/rows.csv", "/data", r"C:\Users\me\clips"]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("/home/me/photos/birds/a.jpg", "photos/birds/a.jpg"),
        ("/home/me/secret/shop/rows.csv, row 2", "rows.csv, row 2"),
        ("/home/me/secret/shop/pictures/a.jpg", "pictures/a.jpg"),
        ("/data/a.jpg", "data/a.jpg"),
        ("/mnt/private/a.jpg", "a.jpg"),
        (r"C:\Users\me\clips\a.mp4", r"clips\a.mp4"),
        (r"D:\private\a.jpg", "a.jpg"),
        ("https://example.org/a/b", "https://example.org/a/b"),
    ],
)
def test_no_folder_above_a_source_is_shown(source, shown):
    located = Locations(SOURCES)
    assert located(source) == shown
    assert located.within(f"repeats the id of {source}") == f"repeats the id of {shown}"
