"""Real programs replay exactly as they were compiled."""

import workloads
from harness import BUILD, TestCase, jitdeck, program, run
from recordings import (DEFAULT, OPTIMISED, TIERED, assert_verifies, live_listings, rare_deck,
                        share_listed_alike)

WAYS = {"default": DEFAULT, "tiered": TIERED, "optimised": OPTIMISED}


class WorkloadTest(TestCase):
    def check(self, command, env, at_least):
        deck = self.scratch / "app.deck"
        jitdeck("collect", "-o", deck, "--", *command, env=env)
        assert_verifies(self, deck, at_least=at_least)
        self.assertEqual(run(BUILD / "tests" / "changing_answers", deck).stdout, "")
        return deck

    def check_three_ways(self, make_command, at_least):
        for way, env in WAYS.items():
            with self.subTest(way):
                (self.scratch / way).mkdir()
                self.check(make_command(self.scratch / way), env, at_least)

    def test_the_csharp_compiler(self):
        self.check_three_ways(workloads.csharp_compiler, 2000)

    def test_a_web_application(self):
        self.check_three_ways(lambda folder: workloads.web_application(), 500)

    def test_dotnet_build(self):
        # Without ReadyToRun, the longest part would be the C# compiler again.
        self.check(workloads.dotnet_build(self.scratch), DEFAULT, 2000)

    def test_an_fsharp_program(self):
        self.check_three_ways(lambda folder: workloads.fsharp_program(), 100)

    def test_rare_calls_at_every_tier(self):
        self.check(["dotnet", program("rare"), "--hot"], TIERED, 3000)
        assert_verifies(self, rare_deck(), at_least=1500)

    def test_collectible_assemblies_whose_handles_are_reused(self):
        command = workloads.reused_handles(program("rare"))
        deck = self.check(command, OPTIMISED, 500)
        live = live_listings(command, OPTIMISED, self.scratch / "live.txt")
        self.assertGreaterEqual(share_listed_alike(deck, live), 0.995)

    def test_listings_equal_those_of_a_plain_run(self):
        live = live_listings(["dotnet", program("rare"), "--hot"], OPTIMISED, self.scratch / "live.txt")
        self.assertGreater(len(live), 1500)
        self.assertGreaterEqual(share_listed_alike(rare_deck(), live), 0.995)
