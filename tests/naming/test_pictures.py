from PIL import Image, ImageDraw

import mediakin
from tests.support.collections import picture


def bar_chart(seed):
    image = Image.new("RGB", (200, 160), "white")
    draw = ImageDraw.Draw(image)
    draw.line([20, 10, 20, 140, 190, 140], "black", 2)
    for bar in range(5):
        top = 20 + (37 * bar + 23 * seed) % 90
        draw.rectangle([32 + 31 * bar, top, 52 + 31 * bar, 139], "steelblue")
    return image


def test_the_best_preset_names_pictures_that_have_no_text(tmp_path):
    (tmp_path / "in").mkdir()
    for seed in range(3):
        bar_chart(seed).save(tmp_path / "in" / f"a{seed}.png")
        picture("astronomy", seed).save(tmp_path / "in" / f"b{seed}.png")

    result = mediakin.run(tmp_path / "in", tmp_path / "out", k=2, preset="best", workers=1)

    names = {row.id[0]: row.name.lower() for row in result.assignments}
    assert "charts" in names["a"]
    assert "night sky" in names["b"]
