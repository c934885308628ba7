import struct
import zipfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.errors import MediakinError
from mediakin.pipeline.job import Access
from mediakin.sources import unpacking
from tests.support.ingest import ingest, zip_bytes


@pytest.fixture
def unzip(run):
    return lambda content, **more: run("upload:", uploads={"a.zip": content}, **more)


def test_names_that_lead_out_are_skipped(unzip):
    names = ["../up.txt", "/root.txt", "C:\\drive.txt", "a/../../deep.txt"]
    result = unzip(zip_bytes(dict.fromkeys([*names, "in.txt", "win\\b.txt"], "words")))
    assert list(result.objects) == ["in", "win/b"]
    assert [row.reason for row in result.skipped] == ["has a name that leads out of the zip"] * 4


def test_a_zip_of_one_table_is_that_manifest(unzip):
    assert unzip(zip_bytes({"t.csv": "id,text\n1,a mug\n"})).texts == {"1": "a mug"}


def test_utf8_names_that_are_not_flagged_keep_their_accents(unzip):
    content = zip_bytes({"cafXX.txt": "words"}).replace(b"XX", "é".encode())
    assert list(unzip(content).objects) == ["café"]


def zip_of_names(names, encoding, extra=b""):
    """As Windows writes it: with nothing that tells the encoding."""
    stand_ins = {chr(65 + at) * len(name.encode(encoding)): name for at, name in enumerate(names)}
    members = {zipfile.ZipInfo(f"{stand_in}.txt"): "words" for stand_in in stand_ins}
    for member in members:
        member.extra = extra
    content = zip_bytes(members)
    for stand_in, name in stand_ins.items():
        content = content.replace(f"{stand_in}.txt".encode(), f"{name}.txt".encode(encoding))
    return content


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp850", ["Größe", "São João", "smørrebrød"]),
        ("cp852", ["zdjęcia", "żółw"]),
        ("cp866", ["Фото/кошка", "Отчёт за май"]),
        ("cp932", ["写真/ねこ", "表ソフト"]),  # two of these letters end in a backslash's byte
        ("gbk", ["产品图片", "新建文件夹", "猫"]),  # the last is valid UTF-8 too
        ("cp949", ["사진", "고양이"]),
    ],
)
def test_names_in_a_windows_code_page_are_as_their_owner_sees_them(unzip, encoding, names):
    assert set(unzip(zip_of_names(names, encoding)).objects) == set(names)


def test_a_name_that_is_repeated_as_unicode_is_not_guessed(unzip):
    field = struct.pack("<BL", 1, zlib.crc32("ğ.txt".encode("cp857"))) + "ğ.txt".encode()
    extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert list(unzip(zip_of_names(["ğ"], "cp857", extra)).objects) == ["ğ"]


@pytest.mark.parametrize(
    ("access", "message"),
    [(Access(max_zip_bytes=9), "10 bytes, above its limit of 9"), (Access(max_zip_files=1), "1 f")],
)
def test_the_operators_limits_hold(unzip, access, message):
    with pytest.raises(MediakinError, match=message):
        unzip(zip_bytes({"a.txt": "12345", "b.txt": "67890"}), access=access)


def declaring(size, content):
    """The zip, with another unpacked size for its first file."""
    field = content.index(b"PK\x01\x02") + 24
    return content[:field] + struct.pack("<I", size) + content[field + 4 :]


def test_a_bomb_is_refused_before_anything_is_unpacked(unzip):
    with pytest.raises(MediakinError, match="would unpack to 4,000,000,000 bytes"):
        unzip(declaring(4_000_000_000, zip_bytes({"a.txt": "a"})))


def test_a_member_that_hides_its_size_costs_only_itself(unzip):
    result = unzip(declaring(10, zip_bytes({"a.txt": "a" * 1_000_000, "b.txt": "words"})))
    assert (list(result.objects), result.reasons) == (["b"], {"a.txt": "is damaged in the zip"})


def test_methods_that_cannot_be_bounded_are_not_unpacked(unzip):
    with pytest.raises(MediakinError, match="unpack the zip first"):
        unzip(zip_bytes({"a.txt": "words"}, zipfile.ZIP_BZIP2))


def test_a_damaged_zip_costs_the_other_sources_nothing(run):
    result = run("upload:a.zip", "upload:b.txt", uploads={"a.zip": WHOLE[:50], "b.txt": "words"})
    assert result.texts == {"b": "words"}
    assert result.reasons == {"upload:a.zip": "is a damaged or incomplete zip"}


def test_members_are_spread_over_packs(unzip, monkeypatch):
    monkeypatch.setattr(unpacking, "PACK_BYTES", 20)
    texts = {str(number): f"text number {number}" for number in range(5)}
    assert unzip(zip_bytes({f"{id}.txt": text for id, text in texts.items()})).texts == texts


WHOLE = zip_bytes({"a.txt": "first words", "b.txt": "other words"})


@given(st.integers(0, len(WHOLE) - 1), st.binary(min_size=1, max_size=3))
def test_damage_anywhere_gives_true_content_or_a_message(tmp_path_factory, position, damage):
    content = WHOLE[:position] + damage + WHOLE[position + len(damage) :]
    try:
        texts = ingest(tmp_path_factory.getbasetemp(), "upload:", uploads={"a.zip": content}).texts
    except MediakinError:
        return
    assert set(texts.values()) <= {"first words", "other words"}
