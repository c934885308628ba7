import mailbox
import random
from email.message import EmailMessage

import openpyxl
import pytest

import mediakin
from mediakin.errors import BadItemError
from mediakin_services.separator.contents import MOST_ENCLOSURES
from mediakin_services.separator.documents.mail import MAX_PARTS, read_mail
from tests.support.documents import text_pdf
from tests.support.ingest import write_files, zip_bytes
from tests.support.media import image_bytes, scene
from tests.support.office import docx, outlook_message, paragraph, pptx

PHOTO = image_bytes(scene(1).resize((160, 120)), "JPEG")


def message(subject="Tea", body="Black tea.", **content):
    made = EmailMessage()
    made["From"] = '"Lée, Ann" <Ann@example.org>'
    made["To"] = "bob@example.org, Cy <cy@example.org>"
    made["Date"] = "Mon, 01 Jan 2024 10:00:00 +0100"
    made["Subject"] = subject
    made.set_content(body, **content)
    return made


def attach(made, name, content):
    made.add_attachment(content, "application", "octet-stream", filename=name)
    return made


def mailbox_bytes(path, *messages):
    box = mailbox.mbox(path)
    for each in messages:
        box.add(each)
    box.close()
    return path.read_bytes()


@pytest.mark.parametrize("cte", ["8bit", "quoted-printable", "base64"])
@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_a_body_is_decoded_in_any_charset_and_transfer_encoding(cte, subtype):
    samples = {
        "utf-8": "déjà vu 茶",
        "iso-8859-1": "déjà vu",
        "koi8-r": "чай",
        "iso-2022-jp": "お茶",
    }
    for charset, words in samples.items():
        body = f'<meta charset="cp437"><p>{words}</p>' if subtype == "html" else words
        made = message(f"Re: Fwd: {words}", body, charset=charset, cte=cte, subtype=subtype)
        assert read_mail(bytes(made)).text.split() == 2 * words.split()


@pytest.mark.parametrize("charset", ["", "; charset=us-ascii", "; charset=unknown-8bit"])
def test_a_body_whose_charset_is_missing_or_wrong_is_still_read(charset):
    raw = f"Subject: Thé\nContent-Type: text/plain{charset}\n\nUn thé – déjà vu."
    assert read_mail(raw.encode()).text == "Thé\nUn thé – déjà vu."


def test_a_space_after_a_header_does_not_hide_the_encoding():
    assert read_mail(b"Content-Transfer-Encoding: base64 \n\nVGVh").text.strip() == "Tea"


def test_the_title_of_an_html_body_is_not_shown():
    raw = b"Subject: Tea\nContent-Type: text/html\n\n<title>Template 3</title><p>Green leaves"
    assert read_mail(raw).text == "Tea\nGreen leaves"


def test_of_two_versions_the_fuller_one_is_read_once():
    made = message(body="See https://example.org/a-long-address-of-the-web-version")
    made.add_alternative("<style>p{}</style><p>Green tea, in a <b>pot</b>.</p>", subtype="html")
    assert read_mail(bytes(made)).text == "Tea\nGreen tea, in a pot."
    made = message(body="Green tea<https://example.org> [cid:logo.png]")
    made.add_alternative('<img src="https://example.org/all.png">', subtype="html")
    assert read_mail(bytes(made)).text.strip() == "Tea\nGreen tea"


def test_a_message_is_one_object_with_its_attachments_and_its_headers_as_columns(run, tmp_path):
    made = message(body="<p>Black tea.</p>", subtype="html")
    made.add_related(PHOTO, "image", "jpeg", cid="<photo>")
    made.add_related(image_bytes(scene(2).resize((120, 30))), "image", "png", cid="<logo>")
    made.add_attachment(
        attach(message("Kites", "They fly."), "a.pdf", text_pdf(["The tail of a kite is long."]))
    )
    attach(made, "../thé.docx", docx(paragraph("Pots and cups.")))
    attach(made, "more.zip", zip_bytes({"a": "a"}))
    made.add_attachment(b"0\x82", "application", "pkcs7-signature", filename="smime.p7s")
    result = run(write_files(tmp_path, {"1704099600": bytes(made)}))
    [member] = result.objects.values()
    words = "Tea Black tea. Kites They fly. The tail of a kite is long. Pots and cups."
    assert member.text.split() == words.split()
    assert [result.content(it) for it in member.items if it.medium == "image"] == [PHOTO]
    assert member.items[-1].source.endswith("1704099600/thé.docx")
    assert member.title == "Tea"
    assert {fact.name: fact.text for item in member.items for fact in item.facts} == {
        "sender": "ann@example.org",
        "recipients": "bob@example.org, cy@example.org",
        "date": "2024-01-01T10:00:00",
    }
    assert list(result.reasons) == ["more.zip"]


def test_a_typed_memo_stays_text_and_other_programs_files_are_mail(run, tmp_path):
    memo = "From: Ann\nTo: Bob\nSubject: Tea\n\nBlack tea."
    raw = bytes(message())
    signed = {0x370E: "multipart/signed", 0x3701: raw.replace(b"Subject: Tea\n", b"")}
    files = {
        "memo.txt": memo,
        "apple.emlx": b"%d\n%s<plist>flags</plist>" % (len(raw), raw),
        "one.eml": b"From ann Mon Jan  1 10:00:00 2024\n" + raw,
        "outlook.msg": outlook_message(
            {0x37: "RE: Tea", 0x1013: b"<p>Black tea.</p>", 0xC1F: "ann@example.org"},
            {0x3707: "pots.txt", 0x3701: b"Pots."},
        ),
        "signed.msg": outlook_message({0x37: "Tea", 0x1000: "Black tea."}, signed),
    }
    result = run(write_files(tmp_path, files))
    assert {name: " ".join(text.split()) for name, text in result.texts.items()} == {
        "memo": " ".join(memo.split()),
        "outlook": "Tea Black tea. Pots.",
        **dict.fromkeys(["apple", "one", "signed"], "Tea Black tea."),
    }
    assert result.objects["outlook"].items[0].facts[0].text == "ann@example.org"


def test_a_mailbox_gives_each_message_with_an_id_that_lasts(run, tmp_path):
    generator = random.Random(0)
    lines = ["From here on, tea.", "From: a friend", "", "> quoted", "--", "Pots."]
    bodies = {f"Note {n}": "\n".join(generator.choices(lines, k=6)) for n in range(20)}
    messages = [message(*pair) for pair in bodies.items()]
    deleted = message("Deleted")
    deleted["X-Mozilla-Status"] = "0009"
    content = mailbox_bytes(tmp_path / "all", *messages, deleted)
    result = run(write_files(tmp_path / "in", {"Inbox": content, "Inbox.msf": "// <mdb:mork>"}))
    found = {it.title: it.text for it in result.objects.values()}
    assert found == {subject: f"{subject}\n{body}".strip() for subject, body in bodies.items()}
    assert not result.skipped

    fewer = mailbox_bytes(tmp_path / "fewer", *messages[5:])
    for end in (b"\r\n", b"\r"):
        packed = zip_bytes({"Inbox.mbox": fewer.replace(b"\n", end)})
        later = run("upload:a.zip", uploads={"a.zip": packed})
        assert list(later.objects) == list(result.objects)[5:]


def test_a_mailbox_in_a_cell_is_one_object_and_says_what_it_lacks(run, tmp_path):
    messages = [message(f"Note {n}") for n in range(MOST_ENCLOSURES + 1)]
    mailbox_bytes(tmp_path / "all.mbox", *messages)
    result = run(write_files(tmp_path, {"list.csv": "id,file\nrow,all.mbox"}) / "list.csv")
    assert result.media == {"row": ["text"] * MOST_ENCLOSURES}
    assert result.objects["row"].title == ""
    assert [row.reason[:16] for row in result.skipped] == ["is a mailbox, re", "was read without"]


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        ("Content-Type: application/pkcs7-mime\n\nMIAG", "save it decrypted"),
        ("Subject: a\n\n-----BEGIN PGP MESSAGE-----\nhQEM", "save it decrypted"),
        ("Content-Type: multipart/mixed; boundary=b\n\n" + "--b\n\na\n" * 2 * MAX_PARTS, "parts"),
        ("Content-Type: message/rfc822\n\n" * 1500, "nested too deeply"),
    ],
    ids=["S/MIME", "PGP", "parts", "nesting"],
)
def test_what_cannot_be_read_says_why(raw, reason):
    with pytest.raises(BadItemError, match=reason):
        read_mail(raw.encode())


def test_mail_and_documents_cluster_by_topic_and_an_attached_slide_is_found(tmp_path):
    topics = {
        "tea": ["Green tea in a teapot", "Black tea with milk", "A cup of hot herbal tea"],
        "bike": ["A road bicycle's frame", "Bicycle gears and chain", "A mountain bike's brakes"],
    }
    files = {}
    for topic, (first, second, third) in topics.items():
        files[f"{topic}-0.eml"] = bytes(message("Note", first, cte="base64"))
        files[f"{topic}-1.docx"] = docx(
            paragraph(second), {"a.jpeg": (PHOTO, "")} if topic == "tea" else {}
        )
        deck = pptx([(first,), (third,)])
        files[f"{topic}-2.eml"] = bytes(attach(message("Note", second), "talk.pptx", deck))
    source = write_files(tmp_path / "in", files)
    result = mediakin.run(source, tmp_path / "out", k=2, preset="fast", workers=1)
    pairs = {
        (it.partition("-")[0], label) for it, label in zip(result.ids, result.labels, strict=True)
    }
    assert len(pairs) == len(set(result.labels)) == 2
    hit = result.search('"herbal tea"', n=1)[0]
    assert (hit.id, hit.page) == ("tea-2", 2)
    result.export(tmp_path / "sorted")
    exported = {it.name for it in (tmp_path / "sorted").glob("*/tea-1.*")}
    assert exported == {"tea-1.txt", "tea-1.jpg"}
    assert any(note.endswith("comments, page headers and footers.") for note in result.info.notes)
    book = openpyxl.Workbook()
    book.active.append(["Teapots", "Cups of green tea"])
    book.save(budget := tmp_path / "budget.xlsx")
    assert "budget" in mediakin.add(result, budget, workers=1).ids
