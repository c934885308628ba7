"""A finished job's result, for other programs."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from zipstream import ZipStream

from mediakin.collection.originals import Originals
from mediakin.export import write_table
from mediakin.export.folders import cluster_files
from mediakin.numeric.blocks import Mask
from mediakin.result.files import ResultFiles
from mediakin_services.gateway.context import Context, Gateway, JobId
from mediakin_services.gateway.schema import ForExcel, Where, returns

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["results"])

Kind = Literal["csv", "jsonl", "parquet", "zip"]
MEDIA_TYPES = {
    "csv": "text/csv",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
    "zip": "application/zip",
}


@router.get("/export/{kind}", **returns("*/*"))
def export(
    gateway: Gateway, job_id: JobId, kind: Kind, where: Where, excel: ForExcel = False
) -> Response:
    """The assignments as a table, or a zip with a folder per cluster."""
    return exported(gateway, job_id, kind, gateway.result(job_id).table.passing(where), excel=excel)


def exported(gateway: Context, job_id: str, kind: Kind, passing: Mask, *, excel: bool) -> Response:
    table = gateway.result(job_id).table
    headers = {"Content-Disposition": f'attachment; filename="clusters-{job_id}.{kind}"'}
    if kind == "zip":
        chunks = _folders(table.result, gateway.originals(job_id), passing)
        return StreamingResponse(chunks, headers=headers, media_type=MEDIA_TYPES[kind])
    file = io.BytesIO()
    if excel and kind == "csv":
        file.write(codecs.BOM_UTF8)
    write_table(table, passing, kind, file)
    return Response(file.getvalue(), headers=headers, media_type=MEDIA_TYPES[kind])


def _folders(result: ResultFiles, originals: Originals, passing: Mask) -> Iterator[bytes]:
    stream = ZipStream()
    for file in cluster_files(result, originals, passing):
        stream.add(iter(partial(file.content.read, 1 << 20), b""), file.name)
        yield from stream.all_files()
    yield from stream.footer()
