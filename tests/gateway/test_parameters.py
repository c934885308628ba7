import re


def test_every_route_refuses_an_unknown_parameter_and_names_the_known_ones(gateway):
    for path, operations in gateway.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            url = gateway.url + re.sub(r"{\w+}", "0" * 24, path)
            answer = gateway.http.request(method, url, params={"limt": ""})
            known = [it["name"] for it in operation.get("parameters", ()) if it["in"] == "query"]
            takes = ", ".join(sorted(known)) or "none"
            detail = f"There is no query parameter 'limt'. This route takes {takes}."
            assert (answer.status_code, answer.json()) == (422, {"detail": detail}), path


def test_the_apps_own_routes_refuse_one_too_but_its_pages_open(gateway, finished):
    for path in ("/api/app", f"{finished}/explorer/skipped"):
        assert gateway.get(f"{path}?stray=1").status_code == 422
    for path in ("/", "/docs", "/static/app.css"):
        assert gateway.get(f"{path}?stray=1").status_code == 200
