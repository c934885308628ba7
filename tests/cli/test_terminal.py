import mediakin
from mediakin_services.cli.terminal import plain
from tests.support.collections import mediakin_command, topic_rows, write_manifest

ODD, SHOWN = "\x1b]0;x\x07\ny", " ]0;x  y"


def test_no_command_prints_the_control_characters_of_an_id(tmp_path):
    rows = [row | {"id": row["id"] + ODD} for row in topic_rows(per_topic=4)]
    table, out = write_manifest(tmp_path / "rows.jsonl", rows[:-1]), tmp_path / "out"
    mediakin.run(table, out, k=3, workers=1)
    write_manifest(table, rows)
    labels = [{"id": row["id"], "label": row["topic"]} for row in rows[::2]]

    for command, *arguments in (
        ("search", "--like", rows[0]["id"]),
        ("predict", table, "--workers", 1),
        ("add", table, "--sync", "--workers", 1),
        ("classify", "--labels", write_manifest(tmp_path / "labels.jsonl", labels), "--workers", 1),
    ):
        ran = mediakin_command(command, out, *arguments)
        assert SHOWN in ran.stdout, ran.stderr
        assert "\x07" not in ran.stdout + ran.stderr


def test_a_joiner_stays_in_its_word():
    assert plain("نامه\u200cها") == "نامه\u200cها"
