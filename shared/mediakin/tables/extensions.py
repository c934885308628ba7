"""How the names of tables end."""

DELIMITED = {"csv", "tsv", "tab"}
WORKBOOKS = {"xlsx", "xlsm", "xls", "ods"}
TABLES = {*DELIMITED, *WORKBOOKS, "jsonl", "ndjson", "json", "parquet"}
