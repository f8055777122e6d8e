"""--shard, and joining the shards' results."""

import json
import shlex

from harness import JITDECK, TestCase, jitdeck, jitdeck_json, program, run
from recordings import WRAPPER_JIT, rare_deck, recording, tiers_deck


def other_settings_deck():
    return recording("unaligned", ["dotnet", program("tiers")], {"DOTNET_JitAlignLoops": "0"})


class Shards(TestCase):
    def through_parallel(self, count, *arguments):
        command = shlex.join(map(str, [JITDECK, "diff", "--json", "-j", 1, *arguments]))
        run("parallel", "--will-cite", "-j", 2, f"{command} --shard {{}}/{count} > shard-{{}}.json", ":::",
            *range(1, count + 1), cwd=self.scratch, env={"PARALLEL_HOME": self.scratch}, status=None)
        return [self.scratch / f"shard-{number}.json" for number in range(count, 0, -1)]

    def check_joined(self, count, *arguments):
        """Every format of the joined shards equals that of one run. Returns the text and the shards."""
        def render(*command):
            files = {name: self.scratch / f"report.{name}" for name in ("markdown", "csv", "html")}
            done = jitdeck(*command, *(word for name, path in files.items() for word in (f"--{name}", path)),
                           status=None)
            return [done.stdout, done.returncode, *(path.read_text() for path in files.values())]

        shards = self.through_parallel(count, *arguments)
        whole = render("diff", *arguments)
        self.assertEqual(render("report", *shards), whole)
        self.assertEqual(jitdeck_json("report", *shards, status=whole[1]),
                         jitdeck_json("diff", *arguments, status=whole[1]))
        return whole[0], [json.loads(path.read_text()) for path in shards]

    def test_changes_and_misses(self):
        _, shards = self.check_joined(4, rare_deck(), "-c", "1-600", "--diff-option",
                                      "JitExtDefaultPolicyMaxIL=200",
                                      "--diff-option", "JitAlignLoops=0")
        self.assertGreater(sum(shard["changed"] for shard in shards), 0)
        self.assertGreater(sum(shard["missing"] for shard in shards), 0)

    def test_a_failed_setter_of_no_inline_flags_affects_other_shards(self):
        options = ["--diff", WRAPPER_JIT, "--diff-option", "WrapperMethod=Get", "--diff-option",
                   "WrapperFault=error"]
        text, _ = self.check_joined(3, tiers_deck(), rare_deck(), "-c", "1-400", *options)
        self.assertIn("a no-inline flag that may differ", text)

    def test_shards_that_meet_different_settings(self):
        text, _ = self.check_joined(2, tiers_deck(), other_settings_deck(), "--base-option",
                                    "JitAlignLoops=0")
        self.assertNotIn("Both sides are the same", text)

    def test_more_shards_than_contexts(self):
        _, shards = self.check_joined(4, tiers_deck(), "-c", "1,2")
        self.assertIn(0, [shard["contexts"] for shard in shards])

    def test_missing_repeated_and_foreign_shards(self):
        second, first = self.through_parallel(2, tiers_deck())
        self.assertIn("shard 2 of 2 is missing", jitdeck("report", first, status=255).stderr)
        self.assertIn("given twice", jitdeck("report", first, second, first, status=255).stderr)
        second.write_text(jitdeck("diff", tiers_deck(), "--json", "--shard", "2/2", "--diff-option",
                                  "JitAlignLoops=0", status=None).stdout)
        self.assertIn("different runs", jitdeck("report", first, second, status=255).stderr)

    def test_split_follows_size_and_not_count(self):
        whole = jitdeck_json("list", rare_deck())["methods"]
        shards = [jitdeck_json("list", rare_deck(), "--shard", f"{k}/4")["methods"] for k in range(1, 5)]
        self.assertEqual(sum(shards, []), whole)
        sizes = [sum(method["code_bytes"] + method["il_bytes"] for method in shard) for shard in shards]
        self.assertLess(max(sizes), 1.25 * min(sizes))
        self.assertGreater(len(max(shards, key=len)), 1.05 * len(min(shards, key=len)))
