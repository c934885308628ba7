import json

import boto3
import pytest

import mediakin
from mediakin.client.sources import gather
from mediakin.errors import MediakinError
from mediakin.export.folders import write_folders
from mediakin.options import Options
from mediakin.pipeline.input_versions import inputs_unchanged
from mediakin.pipeline.job import Access
from mediakin.sources.bucket_tree import SINGLE_REQUESTS
from mediakin.storage.buckets import OUTSIDE, checked_location
from mediakin_services.gateway.server import open_registry
from mediakin_services.jobs.settings import ServiceSettings
from tests.support.gateway import Gateway
from tests.support.ingest import write_files, zip_bytes
from tests.support.media import image_bytes, scene
from tests.support.services import s3_server

A, PRIVATE = image_bytes(scene(1)), image_bytes(scene(2))
ODD = "café 50%20 [1]+#?"
FOLDER = {"a.png": A, "a.txt": "a red kite", f"b/{ODD}.txt": "a wren", "b/.DS_Store": "x"}
PRYING = ["../open-2/{}", "/open-2/{}", "s3://inputs/open-2/{}", "s3://other/{}"]
CONFINED = Access(roots=(), buckets=("s3://inputs/open",))


@pytest.fixture(scope="module")
def put(tmp_path_factory):
    """Stores files under a prefix, and returns its location."""
    folder = tmp_path_factory.mktemp("s3")
    with s3_server(folder, "inputs") as env, pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        client = boto3.client("s3")

        def put(prefix, files):
            for name, content in files.items():
                client.put_object(Bucket="inputs", Key=f"{prefix}/{name}", Body=content)
            return f"s3://inputs/{prefix}"

        put("open", FOLDER | {"": b"", "b/": b"", "empty/": b""})  # as a console makes folders
        put("open-2", {"private.png": PRIVATE})
        yield put


def test_a_prefix_gives_the_objects_of_the_same_folder(run, put, tmp_path):
    result = run("s3://inputs/open")
    assert result.texts == run(write_files(tmp_path, FOLDER)).texts
    assert result.texts[f"b/{ODD}"] == "a wren"
    assert result.content(result.objects["a"].items[0]) == A
    assert result.objects["a"].source == "s3://inputs/open/a.png"
    assert not result.skipped
    assert not result.job.collection.originals.keys()


def test_a_manifest_a_zip_and_single_files_are_read_there(run, put):
    count = SINGLE_REQUESTS + 2
    rows = "".join(f"{n},text,img/{n % 2}.png\n" for n in range(count))
    top = put("shop", {"items.csv": f"id,text,image\n{rows}", "img/1.png": A})
    put("shop", {"all.zip": zip_bytes({"z.txt": "zipped"})})
    result = run(f"{top}/items.csv", f"{top}/all.zip", "s3://inputs/open/a.txt", f"{top}/absent")
    assert [len(result.media[str(n)]) for n in range(count)] == [1, 2] * (count // 2)
    assert (result.texts["z"], result.texts["a"]) == ("zipped", "a red kite")
    assert result.reasons == {"0.png": "was not found", "absent": "was not found"}


def test_a_local_manifest_may_name_files_in_a_bucket(run, put, tmp_path):
    write_files(tmp_path, {"t.csv": "id,image\n1,s3://inputs/open/a.png;s3://inputs/open/no.png"})
    result = run(tmp_path / "t.csv")
    assert [result.content(item) for item in result.objects["1"].items] == [A]
    assert result.reasons == {"no.png": "was not found"}


def test_a_bucket_that_does_not_exist_is_named(run, put):
    with pytest.raises(MediakinError, match=r"s3://absent/photos\b.*NoSuchBucket"):
        run("s3://absent/photos")


@pytest.mark.parametrize("change", [{"a.txt": "other"}, {"new/b.txt": "new"}])
def test_a_change_forbids_resuming(run, put, change):
    prefix = f"changing-{len(str(change))}"
    job = run(put(prefix, {"a.txt": "words"})).job
    assert inputs_unchanged(job)
    put(prefix, change)
    assert not inputs_unchanged(job)


def test_a_manifest_reaches_nothing_outside_its_buckets_and_learns_nothing(run, put, tmp_path):
    write_files(tmp_path, {"local.png": PRIVATE})
    names = [way.format(name) for way in PRYING for name in ("private.png", "absent.png")]
    names += [str(tmp_path / "local.png"), "s3://inputs/open/../open-2/private.png"]
    put("open-3", {"t.jsonl": json.dumps({"id": "x", "images": ["a.png", *names]}), "a.png": A})
    result = run("s3://inputs/open-3/t.jsonl", access=Access((), buckets=("s3://inputs/open-3",)))
    assert [result.content(item) for item in result.objects["x"].items] == [A]
    assert {row.reason for row in result.skipped} == {OUTSIDE}


def test_dots_lead_out_of_no_prefix(run, put):
    cells = ["s3://inputs/open/../open-2/private.png", "s3://inputs/open/%2E%2E/open-2/private.png"]
    table = json.dumps({"id": "x", "text": "words", "images": cells})
    assert run("upload:", uploads={"t.jsonl": table}, access=CONFINED).media == {"x": ["text"]}


@pytest.mark.parametrize("access", [CONFINED, Access(roots=())])
def test_a_source_outside_is_refused(run, put, access):
    with pytest.raises(MediakinError, match=OUTSIDE):
        run("s3://inputs/open-2", access=access)


@pytest.mark.parametrize("typed", ["s3://", "s3://a/../b", "s3://a//b", "s3://me:key@a/b"])
def test_what_is_no_location_is_refused(typed):
    with pytest.raises(MediakinError, match="s3://bucket/prefix"):
        checked_location(typed)


def test_the_buckets_may_not_hold_the_store():
    with pytest.raises(MediakinError, match="overlaps MEDIAKIN_STORE"):
        open_registry(ServiceSettings(store="s3://b/jobs", input_buckets="s3://a, s3://b/"))


def test_a_client_leaves_a_bucket_to_the_gateway():
    assert gather(["s3://inputs/open"], Options()) == (["s3://inputs/open"], {})


def test_a_gateway_clusters_what_lies_in_its_buckets_and_refuses_the_rest(put, tmp_path):
    top = put("pictures", {f"{n}.png": image_bytes(scene(n)) for n in range(3)})
    with Gateway(tmp_path, {"MEDIAKIN_INPUT_BUCKETS": f"{top}/"}, ["--workers", "1"]) as gateway:
        for source in (f"{top}-2", "s3://inputs", "s3://other/pictures"):
            assert gateway.post("/api/jobs", json={"sources": [source]}).status_code == 403
        job_id = gateway.client.submit(f"{top}/", preset="fast").id
        gateway.client.wait(job_id)
        gateway.client.download(job_id, tmp_path / "out")
    result = mediakin.load(tmp_path / "out")
    assert result.ids == ["0", "1", "2"]
    write_folders(result, tmp_path / "sorted", links=True)
    assert next((tmp_path / "sorted").glob("*/1.png")).read_bytes() == A
