import pytest
from hypothesis import given
from hypothesis import strategies as st

import mediakin
from mediakin.naming.files import File, from_files
from mediakin.naming.names import distinct_names
from tests.support import media


def names(*clusters, stop_words=()):
    files = [[it if isinstance(it, File) else File(it, {}) for it in each] for each in clusters]
    drafts = from_files(files, "en", stop_words)
    return [naming.name for naming in distinct_names(drafts, ["Sounds"] * len(drafts), 4)]


def test_what_paths_share_names_their_cluster_unless_all_clusters_share_it():
    rain = [f"field/weather/heavy_rain-{number}.wav" for number in range(4)]
    dogs = ["field/DogBark01.wav", "field/dog bark 2.wav", "https://a.example/field/dog%20bark.ogg"]
    assert names(rain, dogs) == ["Heavy rain", "Dog Bark"]


@pytest.mark.parametrize(
    "path", ["media/000{}.ogg", "DCIM/IMG_2024{}.jpg", "5fadbeef{}-cafe-4bad.wav", "upload:{}.wav"]
)
def test_opaque_names_give_nothing(path):
    assert names(map(path.format, range(4)), ["bell.wav", "owl.wav"]) == [
        "Sounds 4.1",
        "Sounds 4.2",
    ]


def test_tags_go_before_paths_and_stay_whole():
    soul = [File("loud/a.mp3", {"genre": "R&B", "artist": "Ann"})] * 3
    band = [File("soft/a.mp3", {"genre": "(17)", "artist": "The Who"})] * 3
    titled = [File("odd/a.mp3", {"title": f"Nocturne no. {number}"}) for number in range(3)]
    assert names(soul, band, titled) == ["R&B", "The Who", "Nocturne"]
    assert names(soul, titled, stop_words=("nocturnes",)) == ["R&B", "Odd"]


tags = st.dictionaries(st.sampled_from(["genre", "artist", "title"]), st.text(max_size=8))
files = st.builds(File, st.sampled_from(["a/cat.wav", "cats.wav"]) | st.text(max_size=12), tags)


@given(st.lists(st.lists(files, max_size=4), max_size=5))
def test_any_files_give_distinct_names(clusters):
    assert len({name.casefold().strip() for name in names(*clusters)} - {""}) == len(clusters)


def test_a_run_names_sounds_by_tags_and_folders_but_by_none_above_the_source(tmp_path):
    source = tmp_path / "secret" / "plans"
    (source / "workshop").mkdir(parents=True)
    (other := tmp_path / "2024").mkdir()
    for seed in range(5):
        hum = media.sound_bytes(media.tone(300 + seed), "ogg", "libopus", tags={"GENRE": "Drone"})
        (other / f"{seed}.ogg").write_bytes(hum)
        (source / "workshop" / f"1{seed}.wav").write_bytes(media.sound_bytes(media.knocks(seed)))

    options = {"k": 2, "workers": 1, "preset": "fast", "stop_words": ["plans"]}
    result = mediakin.run([source, other], tmp_path / "out", **options)

    assert {cluster.name for cluster in result.clusters} == {"Drone", "Workshop"}
    terms = {term for level in result.hierarchy for cluster in level for term in cluster.terms}
    assert terms == {"Drone", "workshop"}
