"""All that an export says of each object, as typed columns."""

from mediakin.classification.classes import class_columns
from mediakin.result.columns import ID_COLUMNS, OWN_TYPES, fact_name
from mediakin.result.files import ResultFiles
from mediakin.storage.spreadsheet import read_columns
from mediakin.tables.column import Column, coded, make_column


def exported_columns(result: ResultFiles) -> list[Column]:
    """Those of assignments.csv, the files' facts, `title` and `source`, and then the classes."""
    summary = result.stored_columns.summary
    own = {
        name: cells
        for name, cells in read_columns(result.assignments_table).items()
        if name in OWN_TYPES
    }
    own["fits_nowhere"] = ["true" if cell == "1" else "false" for cell in own["fits_nowhere"]]
    ids = make_column("id", summary.id_type, *coded(own.pop("id")))
    types = OWN_TYPES | dict.fromkeys(ID_COLUMNS, ids.type)
    columns = {"id": ids}
    columns |= {name: make_column(name, types[name], *coded(cells)) for name, cells in own.items()}
    columns |= result.columns
    if summary.id_column and summary.id_column not in columns | OWN_TYPES:
        columns[summary.id_column] = make_column(summary.id_column, ids.type, ids.codes, ids.texts)
    described: dict[str, list[str]] = {"title": [], "source": []}
    for member in result.collection.objects(result.slots.tolist()):
        tagged = (text for item in member.items for tag, text in item.tags if tag == "title")
        described["title"].append(member.title or next(tagged, ""))
        described["source"].append(member.source)
    for name, cells in described.items():
        heading = fact_name(name, columns)
        columns[heading] = make_column(heading, "string", *coded(cells))
    return [*columns.values(), *class_columns(result, columns)]
