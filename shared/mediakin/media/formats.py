"""A file's format, from its first bytes.

Decoders are told the format and never guess it, so this table is also the list of what may run:
nothing that starts a program (EPS) or opens other files (HLS and concat playlists).
"""

import re
from typing import BinaryIO

HEAD_BYTES = 16_384
MAX_SVG_BYTES = 32 * 2**20

_XML_PROLOGUE = rb"(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\])?\s*>)*+"

# Pillow's names, and SVG.
IMAGE_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "ICO": rb"\0\0\x01\0[\x01-\x40]\0...\0[\0\x01]\0",
    "AVIF": rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,6}avi[fs])",
    "HEIF": rb"....ftyp(?:hei[cxms]|hev[cxms]|m[is]f1)",
    "JPEG2000": rb"\0\0\0\x0cjP  \r\n|\xff\x4f\xff\x51",
    "PSD": rb"8BPS\0\x01",
    "PPM": rb"P[1-6]\s+(?:#[^\n]*\n\s*)*+\d+\s+\d+\s",
    "SVG": _XML_PROLOGUE + rb"<(?:\w+:)?svg[\s>]",
}

# FFmpeg's names for its demuxers.
RECORDING_SIGNATURES = {
    "mov": rb"\0...(?:ftyp|moov|mdat|wide|free|skip)",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "ogg": rb"OggS\0",
    "flac": rb"fLaC[\0\x80]",
    "wav": rb"(?:RIF[FX]|RF64|BW64)....WAVE",
    "w64": rb"riff\x2e\x91\xcf\x11",
    "avi": rb"RIFF....AVI ",
    "aiff": rb"FORM....AIF[FC]",
    "caf": rb"caff\0\x01",
    "au": rb"\.snd\0",
    "amr": rb"#!AMR(?:-WB)?\n",
    "ape": rb"MAC .[\x0e-\x10]",
    "wv": rb"wvpk...\0",
    "asf": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "flv": rb"FLV\x01",
    "mxf": rb"\x06\x0e\x2b\x34\x02\x05\x01\x01",
    "mpeg": rb"\0\0\x01\xba",
    # Packets of 188 bytes, or of 192 from camcorders. Unlike text, they soon hold two zeros.
    "mpegts": rb"(?=.*\0\0)(?:(?:G.{187}){3}G|....(?:G.{191}){3}G)",
    "ac3": rb"\x0b\x77",
    "aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "mp3": rb"\0*+\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd]",
}

_PATTERNS = {
    name: re.compile(signature, re.DOTALL)
    for name, signature in (IMAGE_SIGNATURES | RECORDING_SIGNATURES).items()
}
_ID3_HEADER = re.compile(rb"ID3[\x02-\x04]..([\0-\x7f]{4})", re.DOTALL)


def identify(file: BinaryIO) -> str | None:
    """A key of one of the tables above, or None. Leaves the file at its start."""
    head = _read_head(file, 0)
    if tag := _ID3_HEADER.match(head):
        tag_bytes = sum(byte << shift for byte, shift in zip(tag[1], (21, 14, 7, 0), strict=True))
        tagged = _match(_read_head(file, tag.end() + tag_bytes))
        return tagged if tagged in RECORDING_SIGNATURES else "mp3"
    return _match(head)


def _read_head(file: BinaryIO, offset: int) -> bytes:
    file.seek(offset)
    head = file.read(HEAD_BYTES)
    file.seek(0)
    return head


def _match(head: bytes) -> str | None:
    return next((name for name, pattern in _PATTERNS.items() if pattern.match(head)), None)
