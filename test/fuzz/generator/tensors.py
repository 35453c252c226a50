"""Writes layers over vectors, whose sizes and index patterns make the packing of `bfv` and `gazelle` work."""

from generator.writer import Writer

_TYPES = ("u1", "u2", "i3", "u4", "i4", "u8", "i8", "int<-3..6>", "int<2..=11>")


class Tensors(Writer):
    """`style.is_narrow` keeps to polynomials of low degree. Otherwise any function may stand between two layers."""

    def program(self):
        self.parameters = []
        self.vectors = {}
        length = self.choose(1, 2, 3, 4, 5, 6, 8, 9, 12, 16, 17, 24, 33)
        if self.style.is_large:
            length = self.choose(64, 65, 100, 127, 200, 300, 513, 1025, 2049, 4100)
        self.vectors[self.parameter("alice", length)] = length
        lines, layers = [], self.choose(1, 2, 2, 3, 4)
        for layer in range(layers):
            source = self.choose(*self.vectors) if self.chance(0.2) else [*self.vectors][-1]
            name, is_linear = self.name(), layer % 2 == 0 or self.chance(0.3)
            kinds = [self.dense, self.dense, self.library, self.library, self.window, self.image, self.scatter]
            kinds += [self.mixed] * (3 if layer else 1)
            write = self.random.choice(kinds)
            written, self.vectors[name] = (write if is_linear else self.pointwise)(name, source, self.vectors[source])
            lines += written
        outputs = [name, *(self.choose(*self.vectors) for _ in range(self.chance(0.3)))]
        results = ", ".join(
            f"r{k}: [int; {self.vectors[each]}] to {self.choose(*self.style.takers)}" for k, each in enumerate(outputs)
        )
        head = f"fn main({', '.join(self.parameters)}) -> ({results}) {{"
        return self.with_items([head, *lines, f"({', '.join(outputs)})", "}"])

    def parameter(self, giver, *lengths):
        name, type_ = self.name(), self.choose(*_TYPES) if self.chance(0.95) else self.choose("u16", "i32", "u70")
        for length in reversed(lengths):
            type_ = f"[{type_}; {length}]"
        self.parameters.append(f"{name}: {type_} from {giver}")
        return name

    def weights(self, *lengths):
        return self.parameter("bob" if self.chance(0.88) else self.choose("all", "alice"), *lengths)

    def dense(self, name, x, length):
        rows = self.choose(1, 2, 3, 4, 5, 8, 11)
        weight = self.choose(
            lambda: f"{self.weights(rows, length)}[i][j]",
            lambda: f"{self.weights(length, rows)}[j][i]",
            lambda: f"{self.weights(rows + length)}[i + j]",
            "TABLE[(3 * i + j) % 8]",
        )
        bias = self.choose("", " - 5", lambda: f" + {self.weights(rows)}[i]")
        return [f"let {name} = [sum([{weight} * {x}[j] for j in 0..{length}]){bias} for i in 0..{rows}];"], rows

    def library(self, name, x, length):
        """A product or a convolution that is a primitive."""
        count = self.choose(1, 2, 3, 6)
        if self.chance(0.4):
            return [f"let {name} = nn::dense({self.weights(count, length)}, {self.weights(count)}, {x});"], count
        channels = 2 if length >= 8 and self.chance(0.5) else 1
        width = self.random.randint(1, min(40 if self.style.is_large else 5, length // channels))
        height, size, stride = length // channels // width, self.choose(1, 2, 3), self.choose(1, 1, 2)
        image = f"nn::reshape({x}[0..{channels * height * width}], {channels}, {height}, {width})"
        filters = f"{self.weights(count, channels, size, size)}, {self.weights(count)}"
        pad = size // 2
        call = f"nn::conv2d({filters}, {image}, {stride}, {stride}, {pad}, {pad}, {pad}, {pad})"
        rows, columns = ((side + 2 * pad - size) // stride + 1 for side in (height, width))
        return [f"let {name} = nn::flatten({call});"], count * rows * columns

    def window(self, name, x, length):
        size, stride = self.random.randint(1, min(length, 4)), self.choose(1, 1, 2, 3)
        count = self.choose(length, (length - size) // stride + 1)
        term = f"{self.weights(size)}[k] * {x}[({stride} * i + k - {self.choose(0, 0, 1)}) % {length}]"
        return [f"let {name} = [sum([{term} for k in 0..{size}]) for i in 0..{count}];"], count

    def image(self, name, x, length):
        """A padded convolution."""
        channels = 2 if length >= 8 and self.chance(0.5) else 1
        width = self.random.randint(1, min(40 if self.style.is_large else 5, length // channels))
        height, filters, size = length // channels // width, self.choose(1, 2, 3), self.choose(1, 2, 3)
        kernel, pad = self.weights(filters, channels, size, size), size // 2
        return [
            f"let mut {name} = [0; {filters * height * width}];",
            f"for f in 0..{filters} {{ for c in 0..{channels} {{ for p in 0..{height * width} {{",
            f"for k in 0..{size * size} {{",
            f"let (row, column) = (p / {width} + k / {size} - {pad}, p % {width} + k % {size} - {pad});",
            f"if row >= 0 && row < {height} && column >= 0 && column < {width} {{",
            f"{name}[f * {height * width} + p] += {kernel}[f][c][k / {size}][k % {size}]"
            f" * {x}[(c * {height} + row) * {width} + column];",
            "} } } } }",
        ], filters * height * width

    def scatter(self, name, x, length):
        count = self.choose(1, 2, 3, 7, length)
        place = f"({self.choose(1, 2, 5)} * i + {self.choose(0, 1, 3)}) % {count}"
        factor = self.choose("1", "(i - 2)", lambda: f"{self.weights(length)}[i]", lambda: self.weights())
        return [
            f"let mut {name} = [{self.choose(0, 0, -7)}; {count}];",
            f"for i in 0..{length} {{ {name}[{place}] {self.choose('+=', '+=', '-=', '=')} {factor} * {x}[i]; }}",
        ], count

    def mixed(self, name, x, length):
        def element():
            vector = self.choose(x, x, *self.vectors)
            place = self.choose("i", "i", "i + 1", "i - 3", "2 * i", "-1 - i", "0", "i / 2", "i * i")
            return f"{vector}[({place}) % {self.vectors[vector]}]"

        def term():
            return self.choose(
                element,
                lambda: f"{self.choose('3', '(-1)', 'i', '1000')} * {element()}",
                lambda: f"{self.weights(length)}[i] * {element()}",
                lambda: f"{element()} * {element()}",
                lambda: f"({element()} << 2)",
                lambda: f"{self.weights(length)}[i]",
                f"sum({x})" if length < 300 else "7",
            )

        terms = self.choose(" + ", " - ").join(term() for _ in range(self.choose(1, 2, 3)))
        return [f"let {name} = [{terms} for i in 0..{length}];"], length

    def pointwise(self, name, x, length):
        forms = ["x * x", "x * (x - 1)", lambda: f"if {self.parameter('bob')} > 1 {{ x }} else {{ 1 - x }}"]
        if not self.style.is_narrow:
            forms += ["max(x, 0)", "max(x, 0) >> 2", "saturate(i6, x >> 1)", "abs(x) % 5", "int(x > 3)", "wrap(i4, x)"]
            forms += [f"max(x, {x}[0])", "checked(i10, x)", "if x < 0 { x } else { x / 3 }"]
        return [f"let {name} = [{self.choose(*forms)} for x in {x}];"], length
