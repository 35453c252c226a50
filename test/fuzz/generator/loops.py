"""Writes loops too long to unroll, whose trips may or may not depend on each other through arrays."""

from generator.writer import Writer


class Loops(Writer):
    def program(self):
        self.length = self.choose(2100, 2113, 2500)
        self.arrays = []
        # Then each array is read only near where it was written, and often need not exist.
        self.is_recurrence = self.chance(0.4)
        lines = []
        for _ in range(self.choose(1, 2, 3)):
            self.arrays.append(name := self.name())
            start = self.choose("a", "b", "7", *["x[i]", "wrap(u8, i)"] * (not self.is_recurrence))
            lines.append(f"let mut {name} = [{start}{' for i in 0..' if 'i' in start else '; '}{self.length}];")
            for _ in range(self.choose(0, 0, 1, 2)):
                lines.append(f"{name}[{self.choose(0, 1, 2, self.length - 1)}] = {self.choose('a', 'b', '3')};")
        lines += [self.loop() for _ in range(self.choose(1, 1, 2, 3))]
        ends = [f"{name}[{self.length - self.choose(1, 1, 2, 3, 4, 4, 9, 1000)}]" for name in self.arrays]
        whole, owner = self.choose(*self.arrays * (not self.is_recurrence), "x", "x"), self.choose(*self.style.givers)
        return self.with_items(
            [
                f"fn main(a: u8 from alice, b: u8 from bob, x: [u8; {self.length}] from {owner})",
                f"-> (ends: [int; {len(ends)}] to all, whole: [int; {self.length}] to bob) {{",
                *lines,
                f"([{', '.join(ends)}], {whole})",
                "}",
            ]
        )

    def loop(self):
        first, end = self.choose(3, 3, 4), self.length - self.choose(0, 0, 2)
        near = ["i", "i", "i - 1", "i - 1", "i - 2", "i - 3", *["i + 1", "i + 2"] * (end < self.length)]
        far = ["0", "i / 2", f"{self.length - 1} - i", f"(2 * i) % {self.length}", "wrap(u4, i)"]

        def element(*arrays):
            return f"{self.choose(*arrays)}[{self.choose(*(near if self.is_recurrence or self.chance(0.85) else far))}]"

        def operand():
            return self.choose("a", "b", lambda: element("x"), *[lambda: element(*self.arrays)] * 4)

        def statement():
            value = self.choose("{} + {}", "{} - {}", "{} ^ {}", "min({}, {})").format(element(*self.arrays), operand())
            target = f"{self.choose(*self.arrays)}[i]" if self.is_recurrence else element(*self.arrays)
            store = f"{target} = wrap(u8, {value});"
            return store if self.chance(0.85) else f"if {self.choose('a > b', 'i % 3 > 0', 'x[i] > a')} {{ {store} }}"

        return f"for i in {first}..{end} {{ {' '.join(statement() for _ in range(self.choose(1, 1, 2)))} }}"
