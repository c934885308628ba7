from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.naming.drafts import NAME_TERMS
from mediakin.naming.names import distinct_names
from mediakin.naming.texts import from_texts
from mediakin.words.terms import LONGEST_WORD, OPENING_BYTES, PHRASE_WORDS

CATS = ["A cat sleeps on the sofa", "The cat chased a mouse", "Two cats and a ball of wool"]
BOATS = ["A boat in the harbour", "The boat has a red sail", "Boats on the lake"]


def namings(*clusters, language="en"):
    return distinct_names(from_texts(clusters, language), ["Pictures"] * len(clusters), 2)


def names(*clusters, language="en"):
    return [naming.name for naming in namings(*clusters, language=language)]


def test_a_name_is_what_the_texts_share_with_singular_and_plural_as_one():
    assert [(each.name, each.terms) for each in namings(CATS, BOATS)] == [
        ("Cat", ("cat",)),
        ("Boat", ("boat",)),
    ]


def test_what_every_cluster_says_names_none():
    clusters = ([f"Acme Emporium: {text}" for text in texts] for texts in (CATS, BOATS))
    assert names(*clusters) == ["Cat", "Boat"]


def test_boilerplate_numbers_and_addresses_are_no_terms_even_in_one_cluster():
    noise = ". Buy online, free shipping! 2024 x200 https://acme.example/sale help@acme.example"
    assert namings([text + noise for text in CATS], BOATS)[0].terms == ("cat",)


@pytest.mark.parametrize(
    "intruders",
    [["zebra " * 5000], ["A zebra"] * 50, [f"Zebra no. {number}" for number in range(50)]],
    ids=["one long text", "copies", "numbered copies"],
)
def test_neither_length_nor_copies_name_a_cluster(intruders):
    cats = [f"The cat and the {letter * 3}" for letter in ascii_lowercase]
    assert names(cats + intruders, BOATS) == ["Cat", "Boat"]


def test_a_caption_that_nearly_all_objects_share_names_their_cluster():
    assert names(["card"] * 100 + ["A shamrock", "Green shamrock"], BOATS)[0].startswith("Card")


def test_serial_numbers_are_cut_from_words():
    assert (
        names(["smiley12", "smiley_7.png", "Big smiley103", "mp3", "An mp3"], BOATS)[0] == "Smiley"
    )


def test_words_that_go_together_stay_together():
    texts = ["Ice cream with nuts", "A bowl of ice cream", "Ice cream for dessert"]
    assert names(texts, BOATS)[0] == "Ice cream"


def test_a_word_that_is_untrue_of_many_texts_does_not_narrow_a_name():
    wear = [f"Baby {'girl' if at < 6 else 'boy'}, {ascii_lowercase[at] * 3}" for at in range(10)]
    assert names(wear, BOATS)[0] == "Baby"


def test_of_program_code_only_the_names_count():
    pages = [
        f"lib.linear_model.{name}(data, verbose=False)\nimport numpy as np\nfrom lib import plots"
        for name in ("Ridge", "Lasso", "Huber")
    ]
    assert namings(pages, ["lib.boats", "lib.boat"])[0].terms == ("linear model",)


def test_a_verb_keeps_its_particle_and_fillers_of_speech_are_no_terms():
    said = ["Um, can I top up today?", "Um, yeah, top up abroad", "Yeah, the top failed"]
    assert names(said, BOATS)[0] == "Top up"


def test_a_phrase_crosses_no_punctuation():
    texts = ["Owl, moon and tree", "Owl, moon and barn", "Owl, moon and mouse"]
    assert names(texts, BOATS)[0] == "Owl, Moon"


def test_a_cluster_of_two_things_is_named_after_both():
    assert set(names(CATS + BOATS, ["A tree", "Old trees"])[0].split(", ")) == {"Cat", "Boat"}


def test_topics_that_published_stop_lists_hold_can_be_names():
    assert names(["A computer", "Old computers"], ["The fire", "A big fire"]) == [
        "Computer",
        "Fire",
    ]


def test_spelling_is_kept():
    phones, leads = ["An iPhone case", "My iPhone"], ["A USB lead", "USB hub"]
    assert names(phones, leads, ["THE GULF", "In the Gulf today"]) == ["iPhone", "USB", "Gulf"]


def test_a_word_cut_by_the_length_limit_is_no_term():
    texts = [f"{word:<{OPENING_BYTES - 4}}elephant" for word in ("cat nap", "cat, food")]
    assert namings(texts, BOATS)[0].terms == ("cat",)


LANGUAGES = {
    "zh": (["我们的足球很好", "孩子们喜欢足球", "他在看足球"], "足球"),
    "ja": (["これは音楽です", "私は音楽が好きです", "静かな音楽を聞く"], "音楽"),
    "th": (["ฉันชอบดนตรี", "ดนตรีของเขาไพเราะ", "เด็กเรียนดนตรี"], "ดนตรี"),
    "hi": (["यह किताब नई है", "मेज़ पर किताब है", "उसकी किताब खो गई है"], "किताब"),
    "ar": (["هذا هو الكتاب الجديد", "الكتاب على الطاولة في البيت", "قرأت في الكتاب"], "الكتاب"),
    "es": (
        ["La canción de los niños", "Una canción de la radio", "Las canciones del mar"],
        "Canción",
    ),
    "ru": (["Это наша музыка", "В зале была музыка", "Он не слышал музыки"], "Музыка"),
}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("is_main", [True, False], ids=["main", "among English"])
def test_names_are_whole_words_of_the_texts_own_language(language, is_main):
    texts, name = LANGUAGES[language]
    assert names(texts, BOATS, language=language if is_main else "en") == [name, "Boat"]


def test_clusters_with_nothing_to_say_get_their_fallbacks():
    drafts = from_texts([[], ["", "123 the"], [], CATS], "en")
    found = distinct_names(drafts, ["Pictures", "Pictures", "Sounds", "Texts"], 4)
    assert [naming.name for naming in found] == [
        "Pictures 4.1",
        "Pictures 4.2",
        "Sounds 4.1",
        "Cat",
    ]


def test_clusters_with_the_same_texts_are_still_named_after_them():
    assert names(CATS, CATS) == ["Cat", "Cat 2.1"]


def test_a_lone_cluster_is_named_by_what_is_common_in_it():
    assert names(CATS) == ["Cat"]


texts = st.text(max_size=60) | st.lists(
    st.sampled_from(["cat", "Cats", "pictures", "the", "1", "猫", "足球", "\n", ","]), max_size=8
).map(" ".join)


@given(st.lists(st.lists(texts, max_size=5), max_size=8), st.sampled_from(["en", "zh", "xx", ""]))
def test_names_are_distinct_short_and_never_blank(clusters, language):
    found = names(*clusters, language=language)
    assert len({name.casefold() for name in found}) == len(clusters)
    for name in found:
        assert name.strip()
        assert "\n" not in name
        assert len(name) < NAME_TERMS * PHRASE_WORDS * LONGEST_WORD
