"""The JSON reports of each released format version must open, whole, for ever. Never write them again."""

import json

from harness import ROOT, TestCase, jitdeck

REPORTS = ROOT / "tests" / "reports" / "version-1"


def filter_keys(actual, expected):
    """`actual` without the keys that `expected` lacks, at any depth: a later release may add keys."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {key: filter_keys(value, expected[key]) for key, value in actual.items() if key in expected}
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return [filter_keys(*pair) for pair in zip(actual, expected)]
    return actual


class StoredReportTest(TestCase):
    maxDiff = None

    def assert_renders(self, inputs, expected_name):
        expected = json.loads((REPORTS / expected_name).read_text())
        outputs = {name: self.scratch / name for name in ("html", "markdown", "csv")}
        done = jitdeck("report", *(REPORTS / name for name in inputs), "--json",
                       *(f"--{name}={path}" for name, path in outputs.items()), status=expected["status"])
        self.assertEqual(filter_keys(json.loads(done.stdout), expected), expected)
        for path in outputs.values():
            for method in expected["methods"] + expected["added"] + expected["removed"]:
                self.assertIn(method["name"].split("(")[0], path.read_text())

    def test_each_kind_keeps_every_value(self):
        for name in ("diff.json", "diff-misses.json", "compare.json", "analyze.json"):
            with self.subTest(name):
                self.assert_renders([name], name)

    def test_shards_join_as_they_did(self):
        self.assert_renders(["diff-shard-2.json", "diff-shard-1.json"], "diff.json")
