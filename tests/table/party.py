"""A campaign driven as people speak at the table: `table.harm("Ash", 2)`."""

import pytest
import tomlkit

from dicewright.games.plain.shapes import VIEW
from dicewright.table import GM, RefusedError

SWORD = {"name": "Sword", "weight": "medium"}
BOW = {"name": "Bow", "weight": "medium", "kind": "ranged"}


def hero(name, **sheet):
    """Body 3, Wits 3, Spirit 2, Presence 2, so a Fatigue track of 3."""
    skills = {"melee": 2, "ranged": 1, "athletics": 1, "medicine": 1, "lore": 1, "arcana": 2}
    return tomlkit.dumps(
        {
            "format": 1,
            "game": "peoples-die",
            "name": name,
            "attributes": {"body": 3, "wits": 3, "spirit": 2, "presence": 2},
            "skills": skills,
            **sheet,
        }
    )


def items(shown, key="items"):
    return {item["label"]: item["value"] for item in shown[key]}


class Table:
    def __init__(self, campaign):
        self.campaign = campaign

    def said(self, verb, *main, **fields):
        keys = self.campaign.commands[verb].spec.positional.split()
        return {"command": verb, **dict(zip(keys, main, strict=False)), **fields}

    def __getattr__(self, verb):
        def give(*main, actor=GM, override=False, seed=None, **fields):
            said = self.said(verb.replace("_", "-"), *main, **fields)
            self.entries = self.campaign.execute(said, actor, override=override, seed=seed).entries
            return " ".join(entry["text"] for entry in self.entries)

        return give

    def preview(self, verb, *main, advice=False, **fields):
        return self.campaign.preview(self.said(verb, *main, **fields), advice=advice)

    def seat(self, name, boons=0, **sheet):
        self.add(hero(name, **sheet))
        if boons:
            self.boon(name, boons)

    @property
    def view(self):
        return self.campaign.view()

    @property
    def rolled(self):
        return next(entry["roll"] for entry in self.entries if entry["kind"] == "roll")

    def __getitem__(self, name):
        view = self.view
        return (view["characters"] | view["foes"])[name]

    def condition(self, name):
        return self[name]["harm"], self[name]["fatigue"]

    def tracks(self, name):
        return {one["name"]: (one["filled"], one["size"]) for one in self[name]["tracks"]}

    def stakes(self, name, verb="roll", *main, **fields):
        """The pool, Position and DV of the coming roll; Body alone unless it says otherwise."""
        fields = {"attribute": "body"} | fields if verb == "roll" else fields
        shown = self.preview(verb, name, *main, **fields)
        terms = shown["parameters"]
        return int(shown["pool"].removesuffix("d6") or 1), terms["position"], terms.get("dv")

    def refuses(self, rule, verb, *main, **fields):
        """The command is refused under this rule, and changes nothing."""
        before = self.view
        with pytest.raises(RefusedError) as refusal:
            getattr(self, verb)(*main, **fields)
        assert refusal.value.rule == rule
        assert f"(Rule: {rule}.)" in str(refusal.value)
        assert self.view == before


def options(table, name):
    VIEW.model_validate(table.view)
    return [(one["label"], one["worth"]) for one in table[name]["roll"]["options"]]
