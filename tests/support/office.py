"""The least that makes a file of each office format."""

import struct
from xml.sax.saxutils import escape

from tests.support.ingest import zip_bytes

OOXML = "http://schemas.openxmlformats.org"
RELATION = f"{OOXML}/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
    f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:r="{RELATION}" '
    f'xmlns:wp="{OOXML}/drawingml/2006/wordprocessingDrawing" '
    'xmlns:xlink="http://www.w3.org/1999/xlink" '
) + " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [
        *((name, name) for name in ("office", "text", "table", "style", "presentation")),
        ("draw", "drawing"),
    ]
)


def _relations(*targets):
    """Each is a type and a target, and is known by its position."""
    rows = (
        f'<Relationship Id="r{at}" Type="{RELATION}/{kind}" Target="{target}"/>'
        for at, (kind, target) in enumerate(targets)
    )
    return (
        f'<Relationships xmlns="{OOXML}/package/2006/relationships">{"".join(rows)}</Relationships>'
    )


def _ooxml(main, kind, parts):
    content_type = f"application/vnd.openxmlformats-officedocument.{kind}.main+xml"
    types = (
        f'<Types xmlns="{OOXML}/package/2006/content-types">'
        f'<Override PartName="/{main}" ContentType="{content_type}"/></Types>'
    )
    root = _relations(("officeDocument", main))
    return zip_bytes({"[Content_Types].xml": types, "_rels/.rels": root} | parts)


def paragraph(text, before=""):
    return f'<w:p><w:r>{before}<w:t xml:space="preserve">{escape(text)}</w:t></w:r></w:p>'


def docx(body, pictures=None, parts=None):
    """`pictures` are by name, each with its alt text."""
    pictures = pictures or {}
    for at, (_, alt) in enumerate(pictures.values()):
        body += (
            f'<w:p><w:r><w:drawing><wp:inline><wp:docPr id="{at}" name="" descr="{alt}"/>'
            f'<a:blip r:embed="r{at}"/></wp:inline></w:drawing></w:r></w:p>'
        )
    own = {
        "word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": _relations(*(("image", f"media/{it}") for it in pictures)),
        **{f"word/media/{name}": content for name, (content, _) in pictures.items()},
    }
    return _ooxml("word/document.xml", "wordprocessingml.document", own | (parts or {}))


def pptx(slides, media=None):
    """A slide is its text and the names of its pictures. Their files are in reverse order."""
    parts = {f"ppt/media/{name}": content for name, content in (media or {}).items()}
    files = [f"slide{len(slides) - at}.xml" for at in range(len(slides))]
    for file, (text, *pictures) in zip(files, slides, strict=True):
        shapes = (
            f"<p:sp><p:txBody><a:p><a:r><a:t>{escape(text)}</a:t></a:r></a:p></p:txBody></p:sp>"
        )
        for at in range(len(pictures)):
            shapes += f'<p:pic><p:blipFill><a:blip r:embed="r{at}"/></p:blipFill></p:pic>'
        slide = f"<p:sld {NAMESPACES}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>"
        parts[f"ppt/slides/{file}"] = slide
        used = (("image", f"../media/{name}") for name in pictures)
        parts[f"ppt/slides/_rels/{file}.rels"] = _relations(*used)
    ids = "".join(f'<p:sldId id="{256 + at}" r:id="r{at}"/>' for at in range(len(slides)))
    main = "ppt/presentation.xml"
    parts[main] = f"<p:presentation {NAMESPACES}><p:sldIdLst>{ids}</p:sldIdLst></p:presentation>"
    listed = (("slide", f"slides/{file}") for file in files)
    parts["ppt/_rels/presentation.xml.rels"] = _relations(*listed)
    return _ooxml(main, "presentationml.presentation", parts)


def opendocument(kind, body, styles="", parts=None):
    content = (
        f"<office:document-content {NAMESPACES}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    own = {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}
    return zip_bytes(own | (parts or {}))


def epub(title, chapters, parts=None):
    """The chapters' files are in reverse order."""
    numbers = range(len(chapters))
    items = (
        f'<item id="c{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers
    )
    spine = (f'<itemref idref="c{n}"/>' for n in numbers)
    own = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": "<container "
        'xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
        '<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": '<package xmlns="http://www.idpf.org/2007/opf">'
        f'<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{title}</dc:title>'
        f"</metadata><manifest>{''.join(items)}</manifest><spine>{''.join(spine)}</spine></package>",
    }
    for n in reversed(numbers):
        body = f"<body><p>{escape(chapters[n])}</p></body>"
        own[f"{n}.xhtml"] = f'<html xmlns="http://www.w3.org/1999/xhtml">{body}</html>'
    return zip_bytes(own | (parts or {}))


END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def compound_file(tree):
    """MS-CFB, from nested dictionaries of streams under 4,096 bytes and 60 KB in all."""
    entries, small, links = [], bytearray(), []

    def add(name, content, kind):
        entries.append(entry := {"name": name, "kind": kind, "next": FREE, "child": FREE})
        at, entry["start"], entry["size"] = len(entries) - 1, END, 0
        if isinstance(content, dict):
            for key in sorted(content, key=lambda key: (len(key), key.upper()), reverse=True):
                child = add(key, content[key], 1 if isinstance(content[key], dict) else 2)
                entries[child]["next"], entry["child"] = entry["child"], child
        elif content:
            entry["start"], entry["size"] = len(links), len(content)
            links.extend(_chain(len(links), -(-len(content) // 64)))
            small.extend(_padded(content, 64))
        return at

    add("Root Entry", tree, 5)
    regions = [_padded(bytes(small), 512), _table(links)]
    counts = [len(region) // 512 for region in regions] + [-(-len(entries) // 4)]
    starts = [1, 1 + counts[0], 1 + counts[0] + counts[1]]
    entries[0] |= {"start": starts[0], "size": len(small)}
    directory = b"".join(
        struct.pack(
            "<64sHBB", it["name"].encode("utf-16-le"), 2 * len(it["name"]) + 2, it["kind"], 1
        )
        + struct.pack("<3I36xIQ", FREE, it["next"], it["child"], it["start"], it["size"])
        for it in entries
    )
    sectors = [0xFFFFFFFD, *(link for run in map(_chain, starts, counts) for link in run)]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x", 62, 3, 0xFFFE, 9, 6)
    header += struct.pack("<10I", 0, 1, starts[2], 0, 4096, starts[1], counts[1], END, 0, 0)
    return b"".join(
        [header.ljust(512, b"\xff"), _table(sectors), *regions, _padded(directory, 512)]
    )


def _chain(start, count):
    return [*range(start + 1, start + count), END]


def _table(links):
    return _padded(struct.pack(f"<{len(links)}I", *links), 512, b"\xff")


def _padded(content, size, fill=b"\0"):
    return content + fill * (-len(content) % size)


def outlook_message(properties, *attachments):
    """MS-OXMSG. Properties are text or bytes, by their number."""

    def storage(values, header_bytes):
        streams, listed = {}, bytes(header_bytes)
        for number, value in values.items():
            kind, content = (
                (0x102, value) if isinstance(value, bytes) else (0x1F, value.encode("utf-16-le"))
            )
            streams[f"__substg1.0_{number:04X}{kind:04X}"] = content
            listed += struct.pack("<HHIQ", kind, number, 6, len(content))
        return streams | {"__properties_version1.0": listed}

    attached = {
        f"__attach_version1.0_#{at:08}": storage(it, 8) for at, it in enumerate(attachments)
    }
    return compound_file(storage(properties, 32) | attached)
