import pytest

from mediakin.pipeline.plan import StageProgress
from mediakin_services.cli.progress import show_progress


def logged(capsys, units, seconds_each, options, service="image"):
    now = [0.0]
    listed = StageProgress("separator", "list_sources", 1, 1)
    with show_progress(options, lambda: now[0]) as show:
        for done in range(units + 1):
            show([listed, StageProgress(service, "encode", done, units)])
            now[0] += seconds_each
    return capsys.readouterr().err.splitlines()


def test_a_short_run_logs_a_line_for_each_medium(capsys):
    assert logged(capsys, 17, 1, {}) == ["image: encode 17/17"]


def test_a_long_run_says_early_how_long_it_takes_and_then_little(capsys):
    forecast, advice, *rest = logged(capsys, 10_000, 2, {})
    assert forecast == "image: encode needs about 5.6 hours more, and later stages add to that."
    assert "--preset fast" in advice
    assert rest[0] == "image: encode 15/10000"
    assert rest[-1] == "image: encode 10000/10000"
    assert len(rest) < 20


@pytest.mark.parametrize(
    ("options", "service"),
    [({"preset": "fast"}, "image"), (None, "image"), ({"add_to": "a"}, "image"), ({}, "text")],
)
def test_fast_is_advised_only_where_it_would_help(capsys, options, service):
    lines = logged(capsys, 200, 2, options, service)
    assert "needs about 6 minutes more" in lines[0]
    assert not any("--preset" in line for line in lines)
