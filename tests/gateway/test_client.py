import functools
import shutil
import socket
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import mediakin
from mediakin.client import Client
from mediakin.client.sources import gather
from mediakin.errors import MediakinError
from mediakin.options import Options
from tests.support.collections import mediakin_command, read_rows, topic_rows, write_manifest
from tests.support.gateway import Gateway
from tests.support.ingest import write_files


def submit_command(gateway, *arguments, **keywords):
    link = f"{gateway.url}/#token={gateway.token}"
    return mediakin_command("submit", *arguments, "--gateway", link, **keywords)


def job_id_of(address):
    return address.rpartition("/")[2]


def result_of(gateway, sources, out, **options):
    job = gateway.client.wait(gateway.client.submit(sources, **options).id)
    return gateway.client.download(job.id, out)


def test_an_upload_and_a_server_path_give_what_a_local_run_gives(
    gateway, manifest, finished, tmp_path
):
    local = mediakin.run(manifest, tmp_path / "local", k=3, seed=1)
    arguments = (manifest.name, "-k", 3, "--seed", 1, "--out", tmp_path / "uploaded")
    run = submit_command(gateway, *arguments, cwd=manifest.parent)
    assert run.returncode == 0, run.stderr
    assert "18 objects in 3 clusters" in run.stdout
    assert "combiner: report 1/1" in run.stderr
    run = submit_command(gateway, "--job", job_id_of(finished), "--out", tmp_path / "server")
    assert run.returncode == 0, run.stderr

    for name in ("uploaded", "server"):
        result = mediakin.load(tmp_path / name)
        assert result.assignments == local.assignments
        assert result.clusters == local.clusters
        assert result.store.keys() == local.store.keys()
        assert [row.id for row in result.skipped] == ["000"]


def test_a_folder_and_its_zip_keep_their_ids_whatever_the_names(gateway, tmp_path):
    stems = ["plain", 'say "hi"', "50% #1 a;b", "größer/日本語", "deep/er/x"]
    folder = tmp_path / "notes"
    for stem, row in zip(stems, topic_rows(per_topic=2), strict=False):
        (folder / stem).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{stem}.txt").write_text(row["text"], encoding="utf-8")
    (folder / "labels.csv").write_text("id,label\n")
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "notes")
    for source in (folder, archive):
        result = result_of(gateway, source, tmp_path / "out")
        assert sorted(result.ids) == sorted(stems)
        assert [row.id for row in result.skipped] == ["labels"]


def test_only_what_a_local_run_would_read_is_uploaded(gateway, tmp_path):
    rows = topic_rows(tmp_path / "pictures", per_topic=1)
    rows[0]["images"] = ["../pictures/000.png"]
    rows[1]["images"] = [str(tmp_path / "pictures" / "001.png")]
    rows[2]["images"] = []
    manifest = write_manifest(tmp_path / "table" / "items.jsonl", rows)
    for name in ("table/private.txt", "notes/a.txt", "notes/.env", "notes/.git/config"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Some words about cooking.")
    sources = [str(manifest), str(tmp_path / "notes")]
    _, files = gather(sources, Options())
    assert {path.name for path in files.values()} == {"items.jsonl", "000.png", "001.png", "a.txt"}
    result = result_of(gateway, sources, tmp_path / "out")
    assert (result.info.objects, result.info.media["image"].objects, result.skipped) == (4, 2, [])


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        (["me/work/notes"], ["notes/a.txt"]),
        (["me/work/notes/a.txt"], ["notes/a.txt"]),
        (["me/b.txt"], ["home/b.txt"]),
        (["me/work/notes", "disk/old/more"], ["notes/a.txt", "more/a.txt"]),
        (["me/work/notes", "disk/old/notes"], ["work/notes/a.txt", "old/notes/a.txt"]),
        (["me/work/shop/items.jsonl"], ["work/shop/items.jsonl", "work/shop/p.png"]),
    ],
)
def test_an_upload_does_not_tell_where_its_folders_lie(sources, names, tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "me")
    texts = ["me/b.txt", "me/work/notes/a.txt", "disk/old/more/a.txt", "disk/old/notes/a.txt"]
    write_files(tmp_path, dict.fromkeys([*texts, "me/work/shop/p.png"], "Words."))
    write_manifest(tmp_path / "me/work/shop/items.jsonl", [{"images": ["../shop/p.png"]}])
    remote, files = gather([str(tmp_path / source) for source in sources], Options())
    assert sorted(files) == sorted(names)
    assert all(map(str.startswith, (f"upload:{name}" for name in names), remote))


def test_uploaded_folders_with_equal_ids_are_told_apart_as_in_a_local_run(gateway, tmp_path):
    rows = topic_rows(per_topic=1)
    folders = ["2023/notes", "2024/notes", "letters"]
    write_files(tmp_path, {f"{f}/a.txt": row["text"] for f, row in zip(folders, rows, strict=True)})
    result = result_of(gateway, [tmp_path / folder for folder in folders], tmp_path / "out")
    assert sorted(result.ids) == ["a", "letters/a", "notes/a"]
    assert tmp_path.name not in (tmp_path / "out" / "run.json").read_text("utf-8")


def test_the_login_in_a_url_is_neither_sent_nor_kept(site, tmp_path):
    _, host = site
    typed, plain = f"http://me:s3cret@{host}/", f"http://{host}/"
    assert gather([typed], Options()) == ([plain], {})
    with Gateway(tmp_path, {"MEDIAKIN_PRIVATE_HOSTS": host}, ["--workers", "1"]) as gateway:
        assert gateway.post("/api/jobs", json={"sources": [typed]}).json()["sources"] == [plain]


@pytest.fixture
def site(tmp_path):
    """A folder, and the address at which it is served."""
    folder = tmp_path / "site"
    folder.mkdir()
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_url_on_a_listed_private_host_is_crawled(site, tmp_path):
    folder, host = site
    rows = topic_rows(per_topic=1)
    links = "".join(f'<a href="{row["id"]}.html">Next</a>' for row in rows)
    for row in rows:
        (folder / f"{row['id']}.html").write_text(f"<html><p>{row['text']}</p>{links}</html>")
    env = {"MEDIAKIN_PRIVATE_HOSTS": f"intranet, {host}"}
    with Gateway(tmp_path, env, ["--workers", "1"]) as gateway:
        result = result_of(gateway, f"http://{host}/000.html", tmp_path / "out", delay=0)
    assert sorted(result.ids) == [f"http://{host}/{row['id']}.html" for row in rows]


def test_a_bad_download_leaves_the_earlier_result_whole(gateway, finished, site, tmp_path):
    out = tmp_path / "out"
    gateway.client.download(job_id_of(finished), out)
    before = sorted(out.rglob("*")), read_rows(out / "assignments.csv")
    folder, host = site
    archive = folder / "api" / "jobs" / "x" / "result.zip"
    archive.parent.mkdir(parents=True)
    impostor = Client(f"http://{host}", "token")

    archive.write_bytes(gateway.get(f"{finished}/result.zip").content[:-100])
    with pytest.raises(MediakinError, match="damaged"):
        impostor.download("x", out)
    with zipfile.ZipFile(archive, "w") as entries:
        entries.writestr("../../../../assignments.csv", "id\n")
    with pytest.raises(MediakinError, match="not a mediakin result"):
        impostor.download("x", out)
    assert (sorted(out.rglob("*")), read_rows(out / "assignments.csv")) == before


def test_the_command_refuses_in_one_line_before_any_job_starts(gateway, manifest, tmp_path):
    (tmp_path / "thesis.txt").write_text("Years of work.")
    before = gateway.get("/api/jobs").json()["total"]
    runs = {
        "not empty": submit_command(gateway, manifest, "--out", tmp_path),
        "no file or folder": submit_command(gateway, tmp_path / "missing"),
        "outside": submit_command(gateway, f"server:{tmp_path}"),
        "token": mediakin_command(
            "submit", manifest, "--gateway", gateway.url, env={"MEDIAKIN_TOKEN": "wrong"}
        ),
    }
    for cause, run in runs.items():
        assert (run.returncode, run.stderr.count("\n")) == (1, 1), run.stderr
        assert cause in run.stderr
    assert gateway.get("/api/jobs").json()["total"] == before


def test_an_upload_past_the_limit_is_not_even_sent(strict_gateway, tmp_path):
    (tmp_path / "large.txt").write_text("word " * 500_000)
    sent = []
    with pytest.raises(MediakinError, match="larger than 2 MB"):
        strict_gateway.client.submit(tmp_path, on_upload=lambda *progress: sent.append(progress))
    assert sent == []


def test_an_address_that_never_answered_fails_at_once():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(MediakinError, match="Cannot reach"):
            Client(f"http://127.0.0.1:{deaf.getsockname()[1]}", "token", patience=3600).jobs()
