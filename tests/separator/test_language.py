import pytest

from mediakin_services.separator.language import choose_language
from tests.support.ingest import write_files

TAGS = ["mountain sky tree", "building car road", "sea sand", "ghana", "pizza", "A tuba.", "7"]
PRODUCTS = [
    "Rajasthani Jaipuri Cotton Double Bedsheet",
    "Casio A158WA-1 Digital Watch - For Men",
    "Café crème espresso cup, set of 2",
    "Lenovo IdeaPad 82K2 15.6in 8GB",
    "Terracotta Ganesha Showpiece - 8 cm",
]
SENTENCES = ["The harbour was quiet before the storm came in.", "She planted beans by the wall."]
SPANISH = ["zapatos rojos", "mesa de madera", "perro", "camisa azul", "lámpara de techo"]
ARABIC = ["قطة صغيرة", "سيارة حمراء", "كتاب جديد"]
CHINESE = ["登山队员用绳索下撤", "今天的比赛非常精彩", "猫"]
GERMAN = ["Der Hafen war vor dem Sturm ganz ruhig.", "Sie pflanzte Bohnen an der Mauer."]


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (TAGS, ("en", True)),
        (PRODUCTS, ("en", True)),
        (["12", "?!", "🙂"], ("en", True)),
        (SENTENCES * 50 + GERMAN, ("en", True)),
        (SPANISH, ("es", False)),
        (ARABIC, ("ar", False)),
        (CHINESE, ("zh", False)),
        (GERMAN[:1], ("de", False)),
        (SENTENCES * 8 + GERMAN, ("en", False)),
        (TAGS * 4 + CHINESE, ("en", False)),
    ],
)
def test_the_main_language_and_whether_english_will_do(texts, language):
    assert choose_language(texts) == language


def test_the_survey_looks_at_the_whole_collection(run, tmp_path):
    write_files(tmp_path, {"a.csv": "\n".join(["text", *SENTENCES * 600, *GERMAN * 100])})
    survey = run(tmp_path / "a.csv").survey
    assert (survey.language, survey.encoders) == ("en", {"text": "minilm-multilingual"})
