"""Fetch the peers' models and load their libraries once, so that neither is timed."""

import bertopic  # noqa: F401
from sentence_transformers import SentenceTransformer
from transformers import AutoModel

SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
AutoModel.from_pretrained("facebook/dinov2-small")
