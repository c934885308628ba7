import numpy as np
import pytest
from PIL import Image

from mediakin.encoders.classic import appearance
from mediakin.encoders.classic.columns import Balance, ColumnBlock
from mediakin.encoders.classic.visual_words import WORDS, Codebook, sift_descriptors
from tests.support.media import scene


def filled_bins(histogram):
    return {int(at): round(histogram[at] ** 2, 6) for at in np.flatnonzero(histogram)}


def test_colour_histograms_by_hand():
    picture = Image.new("RGB", (128, 128), (255, 0, 0))
    picture.paste((255, 0, 20), (0, 0, 128, 32))  # a red from the other end of the hues
    picture.paste((0, 0, 140), (0, 96, 128, 128))
    assert filled_bins(appearance.rgb_histogram(picture)) == {3 * 16: 0.75, 2: 0.25}
    red, navy = 0 * 9 + 2 * 3 + 2, 8 * 9 + 2 * 3 + 1
    assert filled_bins(appearance.hsv_histogram(picture)) == {red: 0.75, navy: 0.25}


@pytest.mark.parametrize(("stripe", "band", "detail"), [(1, 4, 100), (2, 1, 200)])
def test_stripes_show_in_one_wavelet_band(stripe, band, detail):
    columns = np.where(np.arange(128) // stripe % 2, 150, 50).astype(np.uint8)
    picture = Image.fromarray(np.tile(columns, (128, 1))).convert("RGB")
    layout, details = np.split(appearance.wavelet_summary(picture).reshape(9, 16), [3])
    expected = np.zeros((6, 16))
    expected[band] = np.log(1 + detail)
    assert details == pytest.approx(expected, abs=0.02)
    assert layout.mean(axis=1) == pytest.approx(np.array([100, 128, 128]) * 4 / 255, abs=0.02)


def test_hu_moments_of_a_rectangle():
    picture = Image.new("RGB", (128, 128))
    picture.paste("white", (10, 30, 50, 50))
    across, down = (40**2 - 1) / 12 / 800, (20**2 - 1) / 12 / 800
    expected = np.log(np.array([across + down, across - down, 0, 0, 0, 0, 0]) + 1e-3)
    assert appearance.hu_moments(picture) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("change", [Image.Transpose.ROTATE_90, Image.Transpose.FLIP_LEFT_RIGHT])
def test_hu_moments_ignore_turns_and_mirrors(change):
    picture = appearance.squared(scene(1))
    changed = appearance.hu_moments(picture.transpose(change))
    assert changed == pytest.approx(appearance.hu_moments(picture))


def test_visual_words_by_hand():
    codebook = Codebook(mean=np.zeros(128), axes=np.eye(2, 128), words=np.eye(2))
    descriptors = np.array([[9, 1], [5, 4], [2, 1], [1, 3]]) @ np.eye(2, 128)
    assert filled_bins(codebook.histogram(descriptors)) == {0: 0.75, 1: 0.25}


def test_visual_words_know_a_turned_picture():
    pictures = [appearance.squared(scene(seed)) for seed in range(6)]
    descriptors = [sift_descriptors(picture) for picture in pictures]
    codebook = Codebook.fit(descriptors)
    known = np.array([codebook.histogram(each) for each in descriptors])
    turned = np.array([codebook.histogram(sift_descriptors(each.rotate(90))) for each in pictures])
    assert (turned @ known.T).argmax(axis=1).tolist() == list(range(6))


def test_a_flat_picture_has_no_visual_words():
    none = sift_descriptors(Image.new("RGB", (128, 128), "teal"))
    codebook = Codebook.fit([none])
    assert codebook.histogram(none).tolist() == [0] * WORDS
    assert filled_bins(codebook.histogram(sift_descriptors(scene()))) == {0: 1}


def test_balance_by_hand():
    blocks = {"counts": ColumnBlock(2, say=4, histogram=True), "measures": ColumnBlock(2, say=2)}
    rows = np.array([[0, 8, 10, 7], [6, 0, 30, 7]], float)
    balance = Balance.fit(rows, blocks)
    # The histogram's variance is 9 + 16. The last column is constant, and so is not magnified.
    assert balance(rows) == pytest.approx(np.array([[0, 3.2, -1, 0], [2.4, 0, 1, 0]]))
    assert balance(np.array([0, 0, 20, 7.05])) == pytest.approx([0, 0, 0, 1])
