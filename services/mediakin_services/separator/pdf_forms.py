"""What was typed into a PDF. Viewers show it on the page, but it is no part of the page's text."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_NO_COMMENTS = {raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT}
_CHOICES = {raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX}
_BOXES = {raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON}


def typed_texts(page: pdfium.PdfPage) -> Iterator[str]:
    """The values of fields, if `init_forms` was called, and the text boxes that were added."""
    for kind, annotation in _shown_annotations(page):
        if kind == raw.FPDF_ANNOT_FREETEXT:
            yield _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        elif kind == raw.FPDF_ANNOT_WIDGET and page.formenv:
            yield _value(page.formenv, annotation)


def has_comments(page: pdfium.PdfPage) -> bool:
    return not {kind for kind, _ in _shown_annotations(page)} <= _NO_COMMENTS


def _shown_annotations(page: pdfium.PdfPage) -> Iterator[tuple[int, Any]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                yield raw.FPDFAnnot_GetSubtype(annotation), annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _value(*field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(*field)
    if kind in _BOXES:
        # Its name and value are the form's own codes; its tooltip is in words.
        is_ticked = raw.FPDFAnnot_IsChecked(*field)
        return (
            _string(partial(raw.FPDFAnnot_GetFormFieldAlternateName, *field)) if is_ticked else ""
        )
    if kind in _CHOICES:
        chosen = [
            _string(partial(raw.FPDFAnnot_GetOptionLabel, *field, option))
            for option in range(raw.FPDFAnnot_GetOptionCount(*field))
            if raw.FPDFAnnot_IsOptionSelected(*field, option)
        ]
        if chosen:
            return ", ".join(chosen)
    elif (
        kind != raw.FPDF_FORMFIELD_TEXTFIELD
        or raw.FPDFAnnot_GetFormFieldFlags(*field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    return _string(partial(raw.FPDFAnnot_GetFormFieldValue, *field))


def _string(getter: Callable[[Any, int], int]) -> str:
    """PDFium tells the size first, and then fills a buffer with UTF-16."""
    buffer = ctypes.create_string_buffer(size := getter(None, 0))
    getter(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return "\n".join(buffer.raw.decode("utf-16-le", "replace").rstrip("\0").splitlines())
