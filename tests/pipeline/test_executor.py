import _thread
import threading

import pytest

import mediakin
from tests.support.collections import mediakin_command, topic_rows, write_manifest
from tests.support.services import StoreFaults


def test_a_hung_unit_stops_a_local_run_which_keeps_its_finished_work(tmp_path):
    manifest = write_manifest(tmp_path / "in" / "objects.jsonl", topic_rows(per_topic=3))
    command = ("run", manifest, "--out", tmp_path / "out", "--preset", "classic")
    faults = StoreFaults(tmp_path / "faults")
    faults.hold("receipts/separator.separate")

    run = mediakin_command(*command, env=faults.env | {"MEDIAKIN_UNIT_TIMEOUT_SECONDS": "4"})

    assert run.returncode == 1
    assert "separator.separate.00000 ran for more than 4 seconds" in run.stderr
    faults.hold("receipts/separator.list_sources")  # which would hang if it ran again
    assert mediakin_command(*command, env=faults.env).returncode == 0


@pytest.mark.timeout(60)
def test_ctrl_c_ends_a_run_where_it_cannot_break_into_a_wait(tmp_path, monkeypatch):
    manifest = write_manifest(tmp_path / "in" / "objects.jsonl", topic_rows(per_topic=3))
    faults = StoreFaults(tmp_path / "faults")
    faults.hold("receipts/separator.list_sources")
    monkeypatch.setenv("PYTHONPATH", faults.env["PYTHONPATH"])

    def press_as_on_windows():
        faults.next_held()
        _thread.interrupt_main()  # which sends no signal

    threading.Thread(target=press_as_on_windows, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        mediakin.run(manifest, tmp_path / "out", preset="classic", workers=1)
