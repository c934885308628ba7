"""Two writers take turns at one result. No acknowledged write and no typed name may be lost."""

from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import mediakin
from mediakin.editing.removing import remove_objects
from mediakin.pipeline.addition import copy_base, plan_addition
from mediakin.pipeline.job import Job, JobSpec
from mediakin.result.history import History
from mediakin.result.placement import place
from mediakin.result.writing import edits_at, start_replay
from mediakin.storage.store import Store
from tests.support.collections import topic_rows, write_manifest
from tests.support.in_use import run_here
from tests.support.services import s3_server

ROWS = topic_rows(per_topic=16)
FITTED, LATER = [row for row in ROWS if int(row["id"]) % 8], ROWS[::8]
NUMBERS = count()
writers, picks = st.sampled_from([0, 1]), st.integers(0, 99)


def pick(options, number):
    return options[number % len(options)]


def parts(clusters):
    return {name for cluster in clusters for name in cluster.name.split(" + ")}


class TwoWriters(RuleBasedStateMachine):
    """Additions go as at a gateway: each is a job with a result of its own."""

    def __init__(self, base, root, folder):
        super().__init__()
        self.root, self.folder = root, folder
        self.store = root / f"first-{next(NUMBERS)}"
        for key in base.keys():  # noqa: SIM118
            base.copy(key, self.store)
        self.own = [[], []]  # each writer's entries
        self.undone = set()
        # By entry.
        self.labels, self.texts, self.typed, self.given_up = {}, {}, {}, {}

    def open(self):
        return mediakin.Result(self.store)

    def acknowledge(self, writer, entry):
        self.own[writer].append(entry)
        return entry

    def edit(self, writer, change, concerned=(), name=None, objects=()):
        """Only the names of the clusters that an edit concerns may go."""
        try:
            result = change(self.open())
        except mediakin.MediakinError as error:
            if "too few" not in str(error) and "two clusters" not in str(error):
                raise
            return
        entry = self.acknowledge(writer, result.entry.id)
        self.given_up[entry] = parts(concerned) - parts(result.clusters)
        if name:
            assert name in parts(result.clusters)
            self.typed[entry] = name, set(objects)

    @rule(writer=writers, which=picks)
    def rename(self, writer, which):
        cluster, name = pick(self.open().clusters, which), f"Mine {next(NUMBERS)}"
        members = [row.id for row in self.open().assignments if row.cluster == cluster.id]
        self.edit(writer, lambda it: it.rename(cluster.id, name), [cluster], name, members)

    @rule(writer=writers, first=picks, second=picks)
    def merge(self, writer, first, second):
        kept, other = (pick(self.open().clusters, it) for it in (first, second))
        yields = [other] if kept.name.startswith("Mine") else []
        self.edit(writer, lambda it: it.merge([kept.id, other.id]), yields)

    @rule(writer=writers, which=picks)
    def split(self, writer, which):
        self.edit(writer, lambda it: it.split(pick(it.clusters, which).id))

    @rule(writer=writers, start=picks, to=st.none() | picks)
    def move(self, writer, start, to):
        result = self.open()
        objects = [pick(result.ids, start + step) for step in range(3)]
        name = f"Mine {next(NUMBERS)}" if to is None else None
        staying = {row.cluster for row in result.assignments if row.id not in objects}
        emptied = [cluster for cluster in result.clusters if cluster.id not in staying]
        target = name or pick(result.clusters, to).id
        self.edit(writer, lambda it: it.move(objects, target), emptied, name, objects)

    @rule(
        writer=writers,
        changes=st.dictionaries(
            st.sampled_from(["001", "002", "003"]), st.sampled_from(["a", "b", None]), min_size=1
        ),
    )
    def label(self, writer, changes):
        stored = self.open().classification
        stored.update_labels(changes)
        self.labels[self.acknowledge(writer, stored.entry)] = dict(changes)

    @rule(which=picks)
    def take_level(self, which):
        self.open().take_level(which % len(self.open().hierarchy))

    @rule(writer=writers, which=picks, replacing=st.booleans())
    def add(self, writer, which, replacing):
        row = pick(LATER, which) | ({"id": pick(FITTED, which)["id"]} if replacing else {})
        manifest = write_manifest(self.folder / f"{next(NUMBERS)}.jsonl", [row])
        self.texts[self.run_job(writer, (str(manifest),), {})] = {row["id"]: row["text"]}

    @rule(writer=writers, k=st.integers(1, 6), seed=picks)
    def refit(self, writer, k, seed):
        self.run_job(writer, (), {"k": k, "seed": seed})

    @rule(writer=writers, which=picks)
    def remove(self, writer, which):
        name = pick(self.open().ids, which)
        entry = remove_objects(self.store, [name], run_here).id
        self.texts[self.acknowledge(writer, entry)] = {name: None}
        for changes in self.labels.values():
            changes.pop(name, None)
        for _, objects in self.typed.values():
            objects.discard(name)

    def run_job(self, writer, sources, given):
        options, addition = plan_addition(self.store, given, refit=bool(given))
        job = Job.create(
            self.root / f"job-{next(NUMBERS)}", JobSpec(sources, options, addition=addition)
        )
        copy_base(self.store, job)
        run_here(job)
        self.store = job.result
        if teaching := self.open().info.additions[-1].teaching:
            self.acknowledge(writer, teaching)
        return self.acknowledge(writer, self.open().history[-1].id)

    @rule(writer=writers, which=picks)
    def undo(self, writer, which):
        self.reverse([it for it in self.own[writer] if it not in self.undone], which, "undo")

    @rule(writer=writers, which=picks)
    def redo(self, writer, which):
        self.reverse([it for it in self.own[writer] if it in self.undone], which, "redo")

    def reverse(self, entries, which, verb):
        if not entries:
            return
        item = self.open().history[pick(entries, which) - 1]
        if item.reversible:
            assert getattr(self.open(), verb)(item.id).entry.id == item.id
            following = {item.id}
            if item.kind == "addition" and item.id > 1:
                teaching = self.open().history[item.id - 2]
                if teaching.kind == "teaching" and (teaching.id in self.undone) == item.undone:
                    following.add(teaching.id)
            self.undone ^= following
        else:
            assert item.kind in ("addition", "removal", "teaching")
            with pytest.raises(mediakin.MediakinError, match="cannot be"):
                getattr(self.open(), verb)(item.id)

    def folded(self, by_entry):
        in_force = (it for entry, it in by_entry.items() if entry not in self.undone)
        return {key: value for changes in in_force for key, value in changes.items()}

    def is_given_up(self, name):
        """For a later name, even if that was undone after it had been given up in its turn."""
        return any(
            entry not in self.undone
            or (entry in self.typed and self.is_given_up(self.typed[entry][0]))
            for entry, names in self.given_up.items()
            if name in names
        )

    @invariant()
    def nothing_is_lost(self):
        result = self.open()
        assert {it.id: it.undone for it in result.history} == {
            entry: entry in self.undone for own in self.own for entry in own
        }
        labels = {name: label for name, label in self.folded(self.labels).items() if label}
        assert result.classification.labels == labels
        texts = {it.id: it.text for it in result.collection.objects(result.slots.tolist())}
        expected = {row["id"]: row["text"] for row in FITTED} | self.folded(self.texts)
        assert texts == {name: text for name, text in expected.items() if text}

        shown, history = set(), History(self.store)
        for level, clusters in enumerate(result.hierarchy):
            edits = edits_at(result.collection, history, level)
            if level == result.info.level or edits:
                replay = start_replay(result.collection, place(result.collection, level), clusters)
                for _, edit in edits:
                    replay.apply(edit)
                shown |= parts(replay.clusters)
            if level == result.info.level:
                assert [it.name for it in replay.clusters] == [it.name for it in result.clusters]
        for entry, (name, objects) in self.typed.items():
            if entry not in self.undone and objects & texts.keys() and not self.is_given_up(name):
                assert name in shown


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    manifest = write_manifest(folder / "rows.jsonl", FITTED)
    return mediakin.run(manifest, folder / "out", k=3, workers=1).store


def interleave(base, root, folder, examples, steps):
    chosen = settings(
        max_examples=examples,
        stateful_step_count=steps,
        phases=[Phase.generate],  # shrinking would take many minutes
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: TwoWriters(base, root, folder), settings=chosen)


def test_in_a_folder(base, tmp_path):
    interleave(base, Store(tmp_path / "store"), tmp_path, examples=20, steps=25)


def test_in_a_bucket(base, tmp_path, monkeypatch):
    with s3_server(tmp_path) as env:
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        interleave(base, Store("s3://mediakin/two-writers"), tmp_path, examples=3, steps=14)
