"""Plain enumeration: the roller is run on every sequence of faces."""

from collections import Counter, defaultdict
from fractions import Fraction

from dicewright.language.throwing.reading import Reader
from dicewright.language.throwing.throw import play


class _NeedsFaceError(Exception):
    pass


class _Script:
    def __init__(self, faces):
        self._faces = iter(faces)

    def draw(self, die, why):
        face = next(self._faces, None)
        if face is None:
            raise _NeedsFaceError(die)
        return face


def enumerate_throws(setup, most=4000):
    """Throws with their chances, shortest first; and the chance of those left unfinished."""
    found, level, tried = [], [((), Fraction(1))], 0
    while level and tried + len(level) <= most:
        tried, longer = tried + len(level), []
        for faces, chance in level:
            try:
                found.append((play(setup, _Script(faces)), chance))
            except _NeedsFaceError as need:
                die = need.args[0]
                sides = Counter(die.faces)
                shares = {n: chance * Fraction(n, die.sides) for n in set(sides.values())}
                longer += [((*faces, face), shares[n]) for face, n in sides.items()]
        level = longer
    return found, sum(chance for _, chance in level)


def joint(setup, throws, *expressions):
    nodes = [setup.expression(text) for text in expressions]
    times = Counter()
    for throw, chance in throws:
        times[tuple(map(Reader(setup, throw).value, nodes)), chance.as_integer_ratio()] += 1
    chances = defaultdict(Fraction)
    for (values, ratio), count in times.items():
        chances[values] += count * Fraction(*ratio)
    return dict(chances)
