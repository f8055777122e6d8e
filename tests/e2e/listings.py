"""Listings in the JIT's layout, written to order."""

from harness import TestCase, jitdeck, jitdeck_json


def method(name, size, *instructions, tier="FullOpts", figures=""):
    """One method. With `figures` its footer is a Checked JIT's."""
    title = f"{name} ({tier})"
    code = "".join(f"       {instruction}\n" for instruction in (*instructions, "ret"))
    footer = f"{size}, {figures} (MethodHash=1f2e3d4c) for method {title}" if figures else size
    return (f"; Assembly listing for method {title}\n; optimized code\n\nG_M000_IG01:\n{code} \n"
            f"; Total bytes of code {footer}\n\n")


class ListingsTest(TestCase):
    def write(self, base, diff, name="app.dasm"):
        """Saves text or bytes in the two folders; None leaves the file out."""
        for side, content in (("base", base), ("diff", diff)):
            path = self.scratch / side / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is not None:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def analyze(self, *options, status=2):
        return jitdeck("analyze", "-b", "base", "-d", "diff", *options, status=status, cwd=self.scratch)

    def result(self, *options, status=2):
        return jitdeck_json("analyze", "-b", "base", "-d", "diff", *options, status=status, cwd=self.scratch)
