"""The image clusterer's stages."""

from msgspec.structs import replace

from mediakin.encoders import catalogue
from mediakin.encoders.base import CaptionReader, Encoded
from mediakin.objects import Item
from mediakin.pipeline.deriving import read_piece, write_derived, write_pieces
from mediakin.pipeline.encoding import Encoding, encode_batch
from mediakin.pipeline.fitting import fit_encoder
from mediakin.pipeline.task import Task
from mediakin.pipeline.units import BatchEncoded
from mediakin.pipeline.voting import cluster
from mediakin_services.image_clusterer.reading import ScanToRead, lay_out, read_scans

__all__ = ["cluster", "derive_text", "encode", "fit_encoder"]


def encode(task: Task) -> BatchEncoded:
    collection = task.job.collection
    name = collection.survey.encoders["image"]
    usable: dict[Item, Encoded] = {}

    def with_caption(item: Item, found: Encoding) -> Encoding:
        """The cache knows only the content, and one picture may have many captions."""
        if not isinstance(found, Encoded):
            return found
        usable[item] = found
        if item.caption and name in catalogue.FITTED_DECLARATIONS:
            encoder = catalogue.load(name, collection)
            if isinstance(encoder, CaptionReader):
                return encoder.attach(found, item.caption)
        return found

    encoded = encode_batch(task, with_caption)
    if not task.job.spec.options.derives_text_from("image"):
        return encoded
    return replace(encoded, derivations=write_pieces(task, lay_out(task, usable)))


def derive_text(task: Task) -> None:
    write_derived(task, list(read_scans(task, read_piece(task, list[ScanToRead]))))
