"""Pictures that a test can tell apart after they were ingested."""

from tests.support.media import image_bytes, scene

PICTURES = {f"{name}.png": image_bytes(scene(seed)) for seed, name in enumerate("abcd")}
NAMES = {content: name for name, content in PICTURES.items()}


def pictures(result):
    return {
        id: [NAMES[result.content(item)] for item in each.items if item.medium == "image"]
        for id, each in result.objects.items()
    }
