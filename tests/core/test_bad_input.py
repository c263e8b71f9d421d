"""Bad input exits 2 with a message that names the cause."""

import shlex

import pytest

import dicewright

HEAD = 'format = 1\ndie = "d6"\n'
HOUSE = 'format = 1\nextends = "peoples-die"\n'
TALLY = '[tallies]\na = "sum"\n'


def many(line, times):
    return "".join(line.format(number + 1) + "\n" for number in range(times))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("roll peoples-die 0d6", "at least 1 die"),
        ("roll peoples-die 5d8", "d6 only, not d8"),
        ("roll genesys '2 ability+1 boost'", "with --boost 1"),
        ("roll peoples-die", "needs a pool"),
        ("roll peoples-die 2..4", "not a range"),
        ("roll peoples-die 2 --faces 7,1", "no face '7'"),
        ("roll peoples-die 3 --faces 1,2", "Too few faces"),
        ("roll peoples-die 2 --faces 1,2,3", "Too many faces"),
        ("roll peoples-die 2 --faces 1,2 --seed 1", "either faces or a seed"),
        ("roll peoples-die 2 --position dominant --faces 5,6 --pick 3", "No re-roll was due"),
        ("odds peoples-die 5 --dv 0", "dv must be at least 1"),
        ("odds peoples-die 5 --dv", "--dv needs a value"),
        ("odds peoples-die 5 --dv 2 --dv 3", "given twice"),
        ("odds peoples-die 5 --positon dominant", "Did you mean '--position'"),
        ("odds peoples-die 5 --position dominate", "Did you mean 'dominant'"),
        ("odds peoples-die 5 --jsn", "Did you mean '--json'"),
        ("odds peoples-die 5 --where 'sucesses > 1'", "Did you mean 'successes'"),
        ("odds peoples-die 5 --where sb", "a condition is needed"),
        ("odds peoples-die 5 --where 'sb > 1 &'", "Write 'and'"),
        ("odds peoples-die 5 --where '1 / sb > 0'", "Division by zero"),
        ("odds peoples-die 5 --json --csv", "Choose one"),
        ("odds peoples-die 8..2", "runs backwards"),
        ("odds peoples-dice 5", "Did you mean 'peoples-die'"),
        ("odds missing.toml 5", "no rule file at"),
        ("odds blades 3 --versus 2", "has no contests"),
        ("odds 3d6 --versus 2d8", "as in '3d6 > 2d8'"),
        ("odds 1..4d6", "A range of pools needs a ruleset"),
        ("odds 'floor(sqrt(d6!))'", "as in min(d6!, 30)"),
        ("odds echelon d4 --difficulty hardest", "--tn"),
        ("odds echelon d4 --tn 3 --task basic", "not both"),
        ("odds 2d6 --dv 2", "Unknown option '--dv'"),
        ("odds 2d6 --seed 1", "--sample"),
        ("odds 2d6 --sample 0", "at least 2 throws"),
        ("odds 2d6 --plot a.gif", "png"),
        ("odds d0", "no d0"),
        ("odds d1r1", "never stop"),
        ("odds 2d6kh3", "Cannot keep 3 of 2"),
        ("odds 2d6+", "ends too soon"),
        ("odds d6/(d2-1)", "Division by zero"),
        ("odds 1001d6", "limit of 1,000"),
        ("odds d1001", "limit of 1,000 sides"),
        ("odds 600d6+600d8", "limit of 1,000"),
        ("odds peoples-die 1..99999999", "limit of 1,000"),
        ("odds peoples-die 1..100 --dv 1..100", "limit of 2,000 rows"),
        ("odds 2d6 --sample 99999999999", "limited to"),
        (f"odds {'d6+' * 400}1", "1,000 characters"),
        (f"odds {'(' * 33}d6{')' * 33}", "32 levels"),
        (f"odds d6 --where {'(' * 400}total{')' * 400}", "32 levels"),
    ],
    ids=lambda text: text[:50],
)
def test_a_bad_command(command, cause, cli):
    run = cli(*shlex.split(command))
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TALLY, "format = 1"),
        ('format = "1"\n' + TALLY, "no quotes"),
        ("format = 2\n" + TALLY, "Upgrade dicewright"),
        (HEAD, "says nothing"),
        (HEAD + "[talies]\n", "line 3: Unknown key 'talies'. Did you mean 'tallies'"),
        (HEAD + "[tallies]\na = “sum”", "straight quotes"),
        (HEAD + '[tallies]\na = "hihgest"', "line 4: In the tally 'a': Unknown name"),
        (HEAD + '[tallies]\na = "b"\nb = "a"', "defined by itself"),
        (HEAD + '[tallies]\na = "6 / count(6)"', "Division by zero"),
        (HEAD + '[tallies]\na = "best(2)"', "where a number is needed"),
        (HEAD + "[tallies]\na = \"__import__('os')\"", "Unknown function"),
        (HEAD + TALLY + '[outcomes]\nhigh = "a > 3"', "uncovered"),
        (HEAD + TALLY + '[rerolls.both]\ndice = "best(1) + worst(1)"', "only once"),
        ('format = 1\nextends = "bad.toml"', "cycle"),
        ('format = 1\nextends = "blade"', "Did you mean 'blades'"),
        (HEAD + '[tallies]\na = "count(6-5)"', "lowest first"),
        (HEAD + '[tallies]\na = "count(5+)"', "write >= 5"),
        (HEAD + '[tallies]\na = "count(pool >= 5)"', "Put a comma"),
        (HEAD + '[tallies]\na = "ceil(sum / 2)"', "(x + 1) / 2"),
        (HEAD + '[tallies]\na = "sum + d6"', "[groups]"),
        (HEAD + TALLY + '[rerolls.one]\npick = "lowest"', "line 6: 'pick' chooses some"),
        (HEAD + TALLY + '[rerolls.rest]\nfaces = "!= set_face"', "most_repeated"),
        (HEAD + TALLY + '[tables.t]\n"1..3" = 0\n"3..6" = 1', "two cells for 3"),
        (HEAD + TALLY + '[tables.t]\n"10+" = 0', "both of its ends"),
        (HOUSE + "[terms]\nsucces_from = 4", "line 4: 'succes_from' is new, and nothing uses it"),
        (HOUSE + "[parameters]\npostion = 1", "Did you mean 'position'"),
        (HOUSE + "[outcomes]\nclen = false", "no 'clen' to remove. Did you mean 'clean'"),
        (HEAD + TALLY + "x" + ".x" * 200_000 + " = 1", "line 5: A key is over the limit"),
        (HEAD + TALLY + "[swaps.s]\n" + many('d{} = "d2"', 201), "limit of 200 entries"),
        (HEAD + TALLY + "[scores.s]\n" + many("{} = 1", 201), "limit of 200 entries"),
        (HEAD + TALLY + "[parameters.p]\ndefault = 1\nchoices = [" + "1," * 201 + "]", "of 200"),
        (HEAD + TALLY + many("[rerolls.r{}]\nkeep_old = true", 6), "At most 5 re-rolls"),
        (
            HEAD + TALLY + f"[rerolls.r]\ncount = {10**20}",
            "line 6: In the re-roll 'r': That is over",
        ),
        (HEAD + f'[tallies]\na = "sum(worst({10**20})) + highest"', "over the limit"),
        (HEAD + TALLY + "#" * 1_000_000, "1 MB"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_rule_file(text, cause, cli, tmp_path):
    (path := tmp_path / "bad.toml").write_text(text, "utf-8")
    for run in (cli("odds", path, 2), cli("rules", "check", path)):
        assert (run.status, run.out) == (2, "")
        assert cause in run.err


@pytest.mark.parametrize(
    "call",
    [
        lambda game: dicewright.loads(b"format = 1"),
        lambda game: game.sweep(2.5),
        lambda game: game.sweep(None),
        lambda game: game.roll(3, seed="x"),
        lambda game: game.sample(3, 100, seed=2.5),
        lambda game: game.sample(3, 1e5),
        lambda game: game.odds(3, parameters=["dv"]),
        lambda game: game.odds(3, parameters={1: 2}),
        lambda game: game.odds(3).to_json(where=1),
        lambda game: game.with_changes("dv = 3"),
    ],
)
def test_a_wrong_type_in_python(call):
    with pytest.raises(dicewright.DicewrightError):
        call(dicewright.load("peoples-die"))


def test_one_condition_needs_no_list():
    assert dicewright.load("peoples-die").odds(1).to_json("miss")["where"] == {"miss": "2/3"}


def test_a_guarded_division_is_no_fault(cli):
    where = "sb > 0 and 4 / sb == 4"
    assert cli("odds", "peoples-die", 2, "--where", where, "--json").json["rows"][0]["where"] == {
        where: "1/6"
    }


@pytest.mark.parametrize("words", [["1000d6"], ["d1000"], [f"{'(' * 32}d6{')' * 32}"]])
def test_just_within_a_limit(words, cli):
    assert cli("roll", *words).status == 0
