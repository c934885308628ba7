import base64
import re
from xml.etree import ElementTree

import nbformat
from nbclient import NotebookClient

from tests.support.collections import topic_rows, write_manifest

CELLS = [
    """
import mediakin, pandas as pd
df = pd.read_json("shop/objects.jsonl", lines=True, dtype={"id": str})
df["images"] = ["shop/" + names[0] for names in df.images]
result = mediakin.run(df, k=3, preset="classic", workers=1)
result = result.rename(0, "<b>Pots</b> & pans")
result
""",
    """
both = df.merge(result.to_pandas()[["id", "cluster"]])
int(both.groupby("topic").cluster.nunique().max()), len(both)
""",
]


def test_a_notebook_runs_a_frame_and_shows_the_result_with_its_map(tmp_path):
    rows = topic_rows(tmp_path / "shop", per_topic=6)
    write_manifest(tmp_path / "shop" / "objects.jsonl", rows)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    [shown], [joined] = (cell.outputs for cell in notebook.cells)
    assert joined.data["text/plain"] == "(1, 18)"
    html = shown.data["text/html"]
    assert "18 objects in 3 clusters" in html
    assert "&lt;b&gt;Pots&lt;/b&gt; &amp; pans" in html
    assert html.count("data:image/jpeg") == 9
    drawn = ElementTree.fromstring(
        base64.b64decode(re.search(r"svg\+xml;base64,([^\"]*)", html)[1])
    )
    assert [it.get("d").count("M") for it in drawn.findall("{*}path")] == [6, 6, 6]
    assert "<b>Pots</b> & pans" in [it.text for it in drawn.findall("{*}text")]
