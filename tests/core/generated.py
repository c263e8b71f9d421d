"""Small rules made at random from every part of the language."""

import json
import random


class Rules:
    def __init__(self, seed, *, steps=False, exploding=False):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.groups = ["pool", "other"][: self.pick([1, 1, 2])]
        self.stages = steps or (exploding and self.random.random() < 0.2)
        self.symbols = not exploding and self.random.random() < 0.2
        few = ["d3", "2d3", "d2+d3", "d4", "2d2", "d4+d3", "d3+1+d2", "2dF"]
        many = ["3d3", "3d4", "2d4+d3", "4d3", "d6+d4", "2d2+d3+d4", "4d2"]
        self.pool = self.pick(few if exploding else few + many[:1] if steps else few + many)
        if self.symbols and self.random.random() < 0.5:
            self.pool = self.pick(["2 odd", "d3+1 odd"])
        lines = ["format = 1", "[dice]", f"odd = {json.dumps(self._odd_faces())}", "[pool]"]
        lines += self._triggers(exploding)
        if "other" in self.groups:
            dice = self.pick(["d3", "d2", "odd"] if exploding else ["d3", "2d2", "d4", "odd"])
            lines += ["[groups.other]", f'die = "{dice}"']
            lines += self._triggers(exploding and self.random.random() < 0.4)
        for number in range(self.pick([1, 1, 1 if exploding else 2]) if steps else 0):
            lines += self._step(number)
        lines += [
            "[tallies]",
            *(f'{name} = "{self.number(0 if steps and exploding else 2)}"' for name in "ab"),
        ]
        self.text = "\n".join(lines)

    def _odd_faces(self):
        return (
            ["S", "SS", "1+S", "1", "-1+T"][: 4 + self.pick([0, 1])]
            if self.symbols
            else [-1, 2, 2, 5]
        )

    def _triggers(self, exploding):
        lines = ["reroll_once = 1"] if self.random.random() < 0.1 else []
        if exploding:
            faces = self.pick(["top", "top", "top", ">= 3", "2"])
            lines.append(f'{self.pick(["explode", "compound"])} = "{faces}"')
        return lines

    def _step(self, number):
        stages, self.stages = self.stages, False
        options = {
            "faces": self.fixed_faces(),
            "dice": self.pick([*self.groups, f"worst({self.pick([1, 2])})", "unmatched", "unique"]),
            "count": self.pick([1, 1, 2]),
            "pick": self.pick(["lowest", "highest", "most-repeated", "most-repeated"]),
        }
        self.stages = stages
        chosen = {key: value for key, value in options.items() if self.random.random() < 0.55}
        if "count" not in chosen:
            chosen.pop("pick", None)
        if self.random.random() < 0.4:
            chosen["when"] = self.condition(1)
        if self.random.random() < 0.15:
            chosen["keep_old"] = True
        return [f"[rerolls.r{number}]", *(f"{k} = {json.dumps(v)}" for k, v in chosen.items())]

    def fixed_faces(self):
        symbols = ["'S'", "'S', 1"] if self.symbols else []
        return self.pick(["1", "2", ">= 2", ">= 3", "1..2", "1, 3", "!= 2", "< 3", *symbols])

    def faces(self, depth):
        if depth and self.random.random() < 0.12:
            return f"{self.pick(['==', '>=', '<'])} {self.reading(0)}"
        return self.fixed_faces()

    def dice(self, depth):
        if depth <= 0 or self.random.random() < 0.35:
            name = self.pick([*self.groups, "all"])
            staged = self.stages and self.random.random() < 0.25
            return f"{self.pick(['first', 'thrown'])}({name})" if staged else name
        inner = self.dice(depth - 1)
        rank = self.pick(["best", "worst", "drop_best", "drop_worst"])
        return self.pick(
            [
                f"{self.pick(['only', 'without'])}({inner}, {self.fixed_faces()})",
                f"{rank}({inner}, {self.pick([0, 1, 1, 2, 2, 3])})",
                f"{rank}({inner}, {self.pick([1, 2])})",
                f"{self.pick(['matched', 'unmatched'])}({inner}, {self.pick([2, 2, 3])})",
                f"{'unique' if self.stages or len(inner) % 2 else 'most_repeated'}({inner})",
                f"{self.pick(['cancel', 'cancel_all'])}({inner}, {self.dice(depth - 1)})",
                f"({inner} + {self.dice(depth - 1)})",
            ]
        )

    def reading(self, depth):
        dice = self.dice(depth)
        plain = "sum sum dice highest lowest distinct sets pairs largest_set set_face straight"
        return self.pick(
            [
                f"count({dice}, {self.faces(depth)})",
                f"sum({dice})",
                f"{self.pick(plain.split())}({dice})",
                f"{self.pick(plain.split())}({dice})",
                self.pick(
                    [
                        f"{self.pick(['nth_highest', 'nth_lowest'])}({dice}, 2)",
                        f"{self.pick(['wins', 'ties'])}({dice}, {self.dice(depth - 1)})",
                        f"sum(best({dice}, count(all, 1)))" if depth else f"dice({dice})",
                    ]
                ),
            ]
        )

    def condition(self, depth):
        sign = self.pick(["<", "<=", "==", "!=", ">=", ">"])
        other = self.reading(0) if self.random.random() < 0.25 else self.random.randint(0, 5)
        simple = f"{self.number(depth - 1)} {sign} {other}"
        if depth > 0 and self.random.random() < 0.2:
            return f"{simple} {self.pick(['and', 'or', 'and not'])} {self.condition(0)}"
        return simple

    def number(self, depth):
        if depth <= 0 or self.random.random() < 0.5:
            return self.reading(self.pick([0, 1, 1, 2]))
        left, right = self.number(depth - 1), self.number(0)
        return self.pick(
            [
                f"({left} + {right})",
                f"({left} - {self.pick([1, 2])} * {right})",
                f"({left} * {right})",
                f"({left} {self.pick('/%')} {self.pick([2, 3, -2])})",
                f"{self.pick(['min', 'max'])}({left}, {self.pick([right, 2])})",
                f"abs({left} - 3)",
                f"(if {self.condition(0)} then {left} else {right})",
            ]
        )
