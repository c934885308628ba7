import numpy as np

from tests.support.browser import browser, watched_page  # noqa: F401
from tests.support.embeddings import grouped_vectors, same_partition


def test_arrays_go_through_the_gateway_into_a_report(gateway, browser, tmp_path):  # noqa: F811
    groups = np.arange(48) % 3
    arrays = {"<b>title": grouped_vectors(groups, 8), "photo": grouped_vectors(groups, 12)}
    first = {name: array[:45] for name, array in arrays.items()}
    texts = [f"{['apples', 'boats', 'clocks'][it]} {row}" for row, it in enumerate(groups[:45])]

    job = gateway.client.submit(texts, embeddings=first, k=3).id
    gateway.client.wait(job)

    result = gateway.client.download(job, tmp_path / "out")
    assert same_partition(result.labels, groups[:45])
    rows = [{"photo": vector} for vector in arrays["photo"][45:]]
    placed = gateway.client.predict(job, rows)
    assert [it.name for it in placed] == ["Apples", "Boats", "Clocks"]
    (hit,) = gateway.client.searcher(job).search(vectors=arrays["photo"][7], n=1)
    assert (hit.id, hit.medium) == ("7", "embedding2")
    with watched_page(browser, (tmp_path / "out" / "report.html").as_uri()) as page:
        page.get_by_role("link", name="Clusters").click()
        cards = page.locator("ul.media li")
        assert "“<b>title”" in cards.first.inner_text()
        assert cards.last.inner_text().startswith("Second vectors")
