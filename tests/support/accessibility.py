"""Checking a page with axe-core, which `bootstrap.py test` installs from package.json."""

from pathlib import Path

import pytest

_CHECK = """async (rules) => {
  const { violations } = await axe.run({ resultTypes: ["violations"], ...rules });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}"""


def _axe():
    """Found as Node finds a package."""
    for folder in Path(__file__).parents:
        if (script := folder / "node_modules/axe-core/axe.min.js").exists():
            return script.read_text(encoding="utf-8")
    pytest.fail("axe-core is not installed. Run `npm install --no-package-lock`.")


def serious_findings(page):
    """In the light and in the dark, where only the colours differ."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_axe())
    findings = []
    for scheme, rules in (("dark", {"runOnly": ["color-contrast"]}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        findings += [f"{scheme}: {it}" for it in page.evaluate(_CHECK, rules)]
    return findings
