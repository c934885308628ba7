"""Readers of office documents, books and mail. Each gives a `DocumentContent`."""
