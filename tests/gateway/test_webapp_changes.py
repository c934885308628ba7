"""The app changes what the user asked it to change, once, and nothing else."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.app import answer, go, press, visit
from tests.support.app import open_app as open_app
from tests.support.browser import browser as browser
from tests.support.collections import topic_rows, write_manifest

CLASSES = {"000": "a", "004": "b", "008": "c"}


@pytest.fixture
def job(gateway, tmp_path):
    manifest = write_manifest(tmp_path / "items.jsonl", topic_rows(per_topic=4))
    return gateway.client.wait(gateway.client.submit(manifest, k=3).id).id


def give_labels(gateway, job, labels):
    address = f"{gateway.url}/api/jobs/{job}/labels"
    gateway.http.patch(address, json=labels).raise_for_status()


def labels_of(gateway, job):
    return gateway.get(f"/api/jobs/{job}/labels").json()


def cluster_of(gateway, job, object_id):
    objects = gateway.get(f"/api/jobs/{job}/objects").json()["items"]
    return next(each["cluster"] for each in objects if each["id"] == object_id)


def test_a_double_click_removes_one_class(open_app, gateway, job):
    give_labels(gateway, job, CLASSES)
    with open_app(job) as page:
        go(page, "labels")
        page.get_by_role("button", name="Remove").first.hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            # The second click comes when the next row has moved up.
            expect(page.locator("tbody tr")).to_have_count(2)
            expect(page.locator("[aria-disabled=true]")).to_have_count(0)
    assert labels_of(gateway, job) == {"004": "b", "008": "c"}


def test_a_held_enter_does_not_answer_the_question_that_it_opened(open_app, gateway, job):
    with open_app() as page:
        page.locator(f".jobs li:has(div > [href*='{job}'])").get_by_role("button").focus()
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Cancel")).to_be_focused()
        page.keyboard.press("Escape")

        page.locator(f".jobs div > [href*='{job}']").click()
        go(page, "cluster/0")
        page.get_by_role("button", name="Split").focus()
        for _ in range(3):
            page.keyboard.down("Enter")
            expect(page.locator(".question form")).not_to_have_attribute("aria-busy", "true")
        page.keyboard.up("Enter")
    assert gateway.get(f"/api/jobs/{job}/clusters").json()["total"] == 3


def test_a_clusters_label_replaces_others_only_when_told_to(open_app, gateway, job):
    give_labels(gateway, job, {"000": "mine"})
    with open_app(job) as page:
        go(page, f"cluster/{cluster_of(gateway, job, '000')}")
        press(page, "Use as a label")
        answer(page, "Label", name="food")
        assert labels_of(gateway, job) == {"000": "mine"} | dict.fromkeys(
            ["001", "002", "003"], "food"
        )
        expect(page.locator(".notice")).to_contain_text("Labelled 3 objects. 1 kept another label.")
        press(page, "Use as a label")
        page.get_by_label("Also replace").check()
        answer(page, "Label", name="food")
        assert labels_of(gateway, job)["000"] == "food"


def test_a_label_of_spaces_is_refused(open_app, gateway, job):
    give_labels(gateway, job, {"000": "mine"})
    with open_app(job) as page:
        go(page, f"cluster/{cluster_of(gateway, job, '000')}")
        page.locator(".select [value='000']").check()
        press(page, "Label")
        page.locator(".question input[name=name]").fill("   ")
        page.locator(".question").get_by_role("button", name="Label").click()
        expect(page.locator(".question .problem")).to_have_text("A label needs more than spaces.")
    assert labels_of(gateway, job) == {"000": "mine"}


def header_button(page, name):
    return page.locator(".top").get_by_role("button", name=name)


def rename(page, cluster, name):
    go(page, f"cluster/{cluster}")
    press(page, "Rename")
    answer(page, "Rename", name=name)
    expect(page.locator("h1")).to_have_text(name)


def names_of(gateway, job):
    return {each["name"] for each in gateway.get(f"/api/jobs/{job}/clusters").json()["items"]}


def test_a_tab_undoes_and_redoes_only_its_own_changes(open_app, gateway, job):
    with open_app(job) as page, open_app(job) as other:
        rename(page, 0, "Mine")
        page.locator(".select input").first.check()
        press(page, "Label")
        answer(page, "Label", name="kept")
        rename(other, 1, "Theirs")

        header_button(page, "Undo").click()
        expect(page.locator(".notice")).to_contain_text("Undone: Label 1 object")
        assert not labels_of(gateway, job)
        assert names_of(gateway, job) >= {"Mine", "Theirs"}

        page.reload()
        header_button(page, "Undo").click()
        expect(page.locator(".notice")).to_contain_text(re.compile("Undone: Rename.*Mine"))
        expect(page.locator("h1")).not_to_have_text("Mine")
        expect(header_button(page, "Undo")).to_be_disabled()
        assert names_of(gateway, job) & {"Mine", "Theirs"} == {"Theirs"}

        page.locator(".notice").get_by_role("button", name="Redo").click()
        expect(page.locator("h1")).to_have_text("Mine")
        header_button(page, "Redo").click()
        expect(page.locator(".notice")).to_contain_text("Redone: Label 1 object")
        assert list(labels_of(gateway, job).values()) == ["kept"]

        visit(page, "History")
        page.locator(".history li", has_text="Theirs").get_by_role("button", name="Undo").click()
        expect(page.locator(".history .undone")).to_contain_text("Theirs")
        expect(header_button(page, "Redo")).to_be_disabled()


def test_an_addition_is_undone_and_redone_from_the_history(open_app, gateway, job, tmp_path):
    (tmp_path / "new.txt").write_text("A comet passes the planet.", encoding="utf-8")
    grown = gateway.client.wait(gateway.client.submit(tmp_path / "new.txt", add_to=job).id).id
    with open_app(grown) as page:
        go(page, f"cluster/{cluster_of(gateway, grown, 'new')}")
        page.locator(".select [value=new]").check()
        for verb, objects in (("Undo", 12), ("Redo", 13)):
            visit(page, "History")
            page.locator(".history li", has_text="Add 1").get_by_role("button", name=verb).click()
            expect(page.locator(".notice")).to_contain_text(f"{verb}ne: Add 1 object")
            expect(page.locator(".selection")).to_be_hidden()
            visit(page, "Map")
            expect(page.locator("h1")).to_have_text(f"{objects} objects in 3 clusters")
