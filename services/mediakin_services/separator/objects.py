"""A shard's records as objects: their files read, and split by medium."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from mediakin.errors import BadItemError
from mediakin.objects import Item, MediaObject
from mediakin.pipeline.task import Task
from mediakin.sources.listing import Attachment, Record
from mediakin.sources.texts import text_item
from mediakin_services.separator.contents import ContentReader

NOTHING_USABLE = "has no usable text, picture, sound or video"


def read_objects(task: Task, records: list[Record]) -> Iterator[MediaObject]:
    if any(part.is_remote for record in records for part in record.attachments):
        _point_at_downloads(task, records)
    attachments = [part for record in records for part in record.attachments]
    for part in attachments:
        if part.file.path:
            task.depend_on(Path(part.file.path))
    outcomes = task.each(ContentReader(task.job), attachments)
    for record in records:
        text = record.long_text or text_item(record.text, record.source)
        items = [text] if text.text else []
        title, reported = record.title, set()
        for part, outcome in zip(record.attachments, outcomes, strict=False):
            if isinstance(outcome, BadItemError):
                task.skip(record.id, part.file.source, str(outcome))
                reported.add(part.file.source)
            else:
                items += outcome.items
                title = title or outcome.title
                for source, reason in outcome.left_out:
                    task.skip(record.id, source, reason)
        if items := [*items, *record.embeddings]:
            yield MediaObject(
                record.id,
                record.source,
                distinct_items(items),
                title,
                record.fields,
                table_row=record.table_row,
            )
        elif record.source not in reported:
            task.skip(record.id, record.source, NOTHING_USABLE)


def _point_at_downloads(task: Task, records: list[Record]) -> None:
    """Replace each URL by what the crawler fetched from it."""
    from mediakin.web.fetched import Fetched

    fetched = Fetched(task.job.work)
    for record in records:
        attachments, record.attachments = record.attachments, []
        for part in attachments:
            try:
                if part.is_remote:
                    url = part.file.source
                    part = Attachment(fetched.body(url).as_file(url), part.expected)
                record.attachments.append(part)
            except BadItemError as error:
                task.skip(record.id, part.file.source, str(error))


def distinct_items(items: Iterable[Item]) -> tuple[Item, ...]:
    """The first of each content in each medium."""
    distinct: dict[tuple[str, str], Item] = {}
    for item in items:
        distinct.setdefault((item.medium, item.digest), item)
    return tuple(distinct.values())
