"""Inputs for generated programs, and values as source text."""

from fractions import Fraction

from quatrain import types


def random_value(type_, dice):
    """Most numbers are small, at an end of their type, or next to a power of two."""
    match type_:
        case types.Bool():
            return dice.random() < 0.5
        case types.Field(prime):
            return dice.choice([0, 1, prime - 1, dice.randrange(prime)])
        case types.Number(lo, hi):
            small, edge = dice.randint(-2, 5), (dice.choice([1, -1]) << dice.randrange(type_.bits)) - dice.randrange(2)
            numerator = dice.choice([lo, hi, small, small, edge, dice.randint(lo, hi), dice.randint(lo, hi)])
            number = Fraction(min(max(numerator, lo), hi), type_.denominator)
            return type_.decode(number.numerator if number.denominator == 1 else number)
        case types.Array(element, length):
            if dice.random() < 0.15:
                return [random_value(element, dice)] * length
            return [random_value(element, dice) for _ in range(length)]
        case types.Optional():
            return random_value(type_.value, dice) if dice.random() < 0.7 else None
        case types.List():
            length = dice.choice([type_.capacity, dice.randint(0, type_.capacity)])
            return type_.decode((length, random_value(types.Array(type_.element, length), dice)))
        case types.Tuple(parts):
            return tuple(random_value(part, dice) for part in parts)
    return {name: random_value(field, dice) for name, field in type_.fields}


def literal(value, type_):
    match type_:
        case types.Bool():
            return str(value).lower()
        case types.Field():
            return f"field({value})"
        case types.Array(element, 0):
            return f"[{literal(_some_value(element), element)}; 0]"
        case types.Array(element, _):
            return f"[{', '.join(literal(each, element) for each in value)}]"
        case types.Tuple(parts):
            return f"({''.join(f'{literal(*pair)}, ' for pair in zip(value, parts, strict=True))})"
        case types.Struct():
            return f"Point({', '.join(f'{name}: {literal(value[name], field)}' for name, field in type_.fields)})"
    return types.decimal_text(Fraction(value))


def _some_value(type_):
    match type_:
        case types.Array(element, length):
            return [_some_value(element)] * length
        case types.Tuple(parts):
            return [_some_value(part) for part in parts]
        case types.Struct():
            return {name: _some_value(field) for name, field in type_.fields}
        case types.Number(lo):
            return Fraction(lo, type_.denominator)
    return False if isinstance(type_, types.Bool) else 0
