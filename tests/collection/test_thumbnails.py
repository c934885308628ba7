from hypothesis import given
from hypothesis import strategies as st

from mediakin.collection.thumbnails import objects_with_thumbnails
from mediakin.objects import Item, MediaObject
from tests.support.results import stored_collection

# Uneven, so that objects straddle batches, and long enough for a second shard.
MEDIA = [("text", "image", "image", "video", "image")[: 1 + slot % 5] for slot in range(600)]


def thumbnail(slot, position):
    is_skipped = (slot + position) % 7 == 0 or 100 <= slot < 200
    return None if is_skipped else f"{slot} {position}".encode()


def test_each_object_gets_its_own_first_thumbnails(tmp_path):
    objects = [
        MediaObject(str(slot), "", tuple(Item(medium, "", "") for medium in media))
        for slot, media in enumerate(MEDIA)
    ]
    collection = stored_collection(tmp_path, objects, thumbnail)

    def expected(slot, medium, most):
        positions = [at for at, each in enumerate(MEDIA[slot]) if each == medium]
        return dict([(at, thumbnail(slot, at)) for at in positions if thumbnail(slot, at)][:most])

    @given(st.lists(st.integers(0, len(MEDIA) - 1), unique=True), st.integers(1, 3))
    def check(slots, most):
        assert list(objects_with_thumbnails(collection, slots, most)) == [
            (objects[slot], expected(slot, "image", most) | expected(slot, "video", most))
            for slot in slots
        ]

    check()
