import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from martensia.alloys.elements import SYMBOLS
from martensia.alloys.fractions import atomic_to_weight, formulas, systems, to_frame
from martensia.alloys.parsing import MAX_LENGTH, parse_composition, parse_many
from martensia.errors import MartensiaError

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)

SPELLINGS = [
    (
        {"Ni": 50.3, "Ti": 29.7, "Hf": 20},
        [
            "Ni50.3Ti29.7Hf20",
            "Hf20.0Ni50.3Ti29.7",
            "Ni0.503Ti0.297Hf0.2",
            "Ni.503Ti.297Hf.2",
            "Ni503Ti297Hf200",
            "Ni₅₀.₃Ti₂₉.₇Hf₂₀",
            "Ni50,3Ti29,7Hf20",
            "Ni50.3 Ti29.7 Hf20",
            " Ni 50.3\u00a0Ti 29.7\u2009Hf 20\u200b\n",
            "Ni50.3-Ti29.7-Hf20",
            "Ni50.3_Ti29.7_Hf20",
            "Ni-50.3 Ti-29.7 Hf-20",
            "Ni: 50.3, Ti: 29.7, Hf: 20",
            "Ni=50,3; Ti=29,7; Hf=20",
            "{'Ni': 50.3, 'Ti': 29.7, 'Hf': 20}",
            "Ni(50.3)Ti(29.7)Hf(20)",
            "Ni 50.3%, Ti 29.7%, Hf 20%",
            "Ni_{50.3}Ti_{29.7}Hf_{20}",
            r"$\mathrm{Ni_{50.3}Ti_{29.7}Hf_{20}}$ (at.\%)",
            "Ni<sub>50.3</sub>Ti<sub>29.7</sub>Hf<sub>20</sub>",
            "50.3Ni-29.7Ti-20Hf (at.%)",
            "50.3Ni29.7Ti20Hf at%",
            "at.%: 50.3 Ni, 29.7 Ti, 20 Hf",
            "Ni–29.7Ti–20Hf [in at. %]",
            "Ni50.3Hf20Ti bal.",
            "Ni50.3TibalHf20",
            "Ni50.3Ti29.7Hf",
            "Ti (balance), Ni 50.3, Hf 20 (atomic percent)",
            "50.3 Ni, 20 Hf, bal. Ti, at%",
            "ni50.3ti29.7hf20",
            "NI50.3TI29.7HF20",
            "Ni50.3Ti29.7HF20",
        ],
    ),
    ({"Ni": 49.5, "Ti": 35.5, "Zr": 15}, ["Ni49.5Ti35.5Zr15.0 %"]),
    ({"Ni": 50, "Ti": 50}, ["NiTi", "niti", "NITI", "Ni1Ti1", "Ni50Ti50Hf0", "Ti50Ni", "[NiTi]"]),
    ({"Ti": 66.67, "Ni": 33.33}, ["Ti2Ni"]),
    ({"Ni": 57.14, "Ti": 42.86}, ["Ni4Ti3"]),
    ({"Ni": 49.5, "Ti": 35.5, "Hf": 15}, ["Ni49.5TiHf15", "ni49.5tihf15"]),
    (
        {"Ti": 16.67, "Zr": 16.67, "Hf": 16.67, "Ni": 25, "Cu": 25},
        ["(TiZrHf)50(NiCu)50", "[TiZrHf]50[NiCu]50"],
    ),
    (
        {"Ti": 30, "Hf": 20, "Ni": 50},
        ["((Ti0.6Hf0.4))50Ni50", "(Ti30Hf20)50Ni50", "(Ti0.6Hf0.4)Ni", "Ti0.6Hf0.4Ni"],
    ),
    (
        {"Ni": 50.8, "Ti": 49.2},
        ["Ti-50.8at.%Ni", "Ti-50.8Ni (at.%)", "Ti - 50.8 at. pct Ni", "Ni50.8Ti", "TI-50.8NI AT%"],
    ),
    (
        {"Ni": 50.73, "Ti": 49.27},
        [
            "Ti-55.8wt%Ni",
            "Ti-55.8 mass% Ni",
            "wt.% Ni55.8Ti44.2",
            "Ni 55.8 Ti bal (wt%)",
            "Ti-55.8 w/o Ni",
        ],
    ),
    ({"Ti": 50, "Ni": 25, "Cu": 25}, ["Ti-25Ni-25Cu at%", "Ti50(NiCu)50", "TI50NI25CU25"]),
    ({"Ni": 48.5, "Ti": 48.5, "Nb": 3}, ["(Ni50Ti50)97Nb3", "(NiTi)-3Nb at%"]),
    ({"Ni": 51, "Ti": 49}, ["(Ni50Ti50)98Ni2"]),
    ({"Ni": 50.05, "Ti": 49.95}, ["Ni50Ti49.9", "Ni50.1Ti50"]),
    ({"Ni": 33.33, "Ti": 33.33, "Cu": 33.33}, ["Ni33Ti33Cu33"]),
    ({"Ni": 50, "Mn": 25, "Ga": 25}, ["Ni2MnGa"]),
    (
        {"Ni": 50, "Mn": 35, "In": 15},
        ["Ni2Mn1.4In0.6", "ni-35mn-15in at%", "Ni-35Mn-15 In in at.%"],
    ),
    ({"Al": 20, "Co": 40, "Ni": 40}, ["Al0.5CoNi"]),
    ({"Ti": 50, "Co": 50}, ["ti50co50", "TI50CO50", "Ti50CO50"]),
    ({"Ti": 100}, ["Ti", "Ti100", "Ti wt%"]),
    ({"Fe": 70, "Cr": 20, "Ni": 10}, ["Fe70Cr20Ni10"]),
]
READABLE = [(text, expected) for expected, texts in SPELLINGS for text in texts]

REFUSED = [
    ("Ti-55.8Ni", "at.% or wt.%?"),
    ("50.3Ni-29.7Ti-20Hf", "at.% or wt.%?"),
    ("Ni 55.8, Ti bal.", "at.% or wt.%?"),
    ("Ti-50at%Ni-2wt%Cu", "mixes at.% and wt.%"),
    ("Ni50.3Ti29.7Hf2", "the amounts add up to 82"),
    ("Ni50.3Ti29.7Hf19", "the amounts add up to 99"),
    ("Ni0.503Ti0.297Hf0.02", "the amounts add up to 0.82"),
    ("(Ni50Ti40)97Nb3", "the amounts add up to 90"),
    ("Ni0Ti0", "the amounts add up to 0"),
    ("Ti20Hf10", "the amounts add up to 30"),
    ("NI50Ti30Hf15", "the amounts add up to 95"),
    ("B2", "the amounts add up to 2"),
    ("Ni50Ti50Hf", "none for Hf"),
    ("Ti50Ni50-xCux", "x has no value"),
    ("ti50ni50-xcux", "x has no value"),
    ("Ti50Ni50-yCuy", "y has no value"),
    ("Nitinol", "not a composition"),
    ("nitinol 55", "not a composition"),
    ("iron", "not a composition"),
    ("TIN", "not a composition"),
    ("NiTi²", "not a composition"),
    ("50", "not a composition"),
    ("Ni50M50", "M is not an element"),
    ("Ti50Ni40Cb5", "Cb is not an element"),
    ("fe90sin5", "Si + N or S + In"),
    ("FeCO", "Co or C + O"),
    ("Ti50(Ni,Cu)50", "Ni and Cu are listed without their amounts"),
    ("Ni-Ti-Hf", "without their amounts"),
    ("NiTi-20Hf at%", "Ni and Ti have no amount"),
    ("NiTiFe3", "Ni and Ti have no amount"),
    ("NiTi 2", "2 after NiTi is not one element's amount"),
    ("NiTi-55", "55 after NiTi is not one element's amount"),
    ("Ni50Ti50_1", "one amount after each element"),
    ("Ni50Ti-10Hf at%", "one amount after each element"),
    ("Ni50Ti30Hf15 in at.%", "the amounts add up to 95"),
    ("Ni50Ti5O", "mistyped zero"),
    ("Ni0.5Hf0.2Ti bal", "fractions or percentages"),
    ("Ti6Al4V", "6 could belong to Ti or Al"),
    ("Ti50.8Ni", "50.8 could belong to Ti or Ni"),
    ("Ti 50.8 Ni", "before or after"),
    ("TiAl6V4", "one atom or the balance"),
    ("Ni0.5TiHf0.15", "one atom or the balance"),
    ("(TiZr)2Ni", "shared out or multiplied"),
    ("Ni25Ti50Ni25", "Ni appears twice"),
    ("Ni50Ti50-2Nb", "one amount after each element"),
    ("Ti-50-51Ni at%", "one amount after each element"),
    ("Ni5 0Ti50", "one amount after each element"),
    ("Ni50Ti-50", "negative"),
    ("Ni: 105, Ti: -5", "negative"),
    ("Ni bal, Ti bal, Hf 20 at%", "the balance must be one element"),
    ("(Ni50Ti50", "brackets do not match"),
    ("(Ni50Ti50]", "brackets do not match"),
    ("(((((NiTi)))))", "more than 4 deep"),
    ("Ni50Ti50" + "0" * MAX_LENGTH, "at most 300 characters"),
    (" ", "missing"),
    ("NaN", "missing"),
]


@pytest.mark.parametrize(("text", "expected"), READABLE)
def test_notation_is_read(text, expected):
    percent = {symbol: 100 * share for symbol, share in parse_composition(text).items()}
    assert percent == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize(("text", "cause"), REFUSED, ids=[text[:30] for text, _ in REFUSED])
def test_refusal_names_the_cause(text, cause):
    with pytest.raises(MartensiaError) as refusal:
        parse_composition(text)
    assert cause in str(refusal.value)


def test_typed_order_is_kept():
    assert list(parse_composition("Hf20Ti29.7Ni50.3")) == ["Hf", "Ti", "Ni"]


def test_trace_survives_printing():
    frame, _ = parse_many(["Ni50Ti49.995B0.005"])
    assert frame.at[0, "B"] == pytest.approx(5e-5)
    assert formulas(frame) == ["Ni50Ti49.995B0.005"]


def test_zero_amount_is_outside_the_system():
    assert list(systems(parse_many(["Ni50Ti50Hf0"])[0])) == ["Ni-Ti"]


@pytest.mark.parametrize(
    ("text", "basis", "nickel"),
    [
        ("Ti-55.8Ni", "at", 0.558),
        ("Ti-55.8Ni", "wt", 0.5073),
        ("Ni55.8Ti44.2", "wt", 0.5073),
        ("Ti-55.8at%Ni", "wt", 0.558),
        ("NiTi", "wt", 0.5),
    ],
)
def test_basis_applies_only_where_the_text_leaves_it_open(text, basis, nickel):
    assert parse_composition(text, basis)["Ni"] == pytest.approx(nickel, abs=6e-5)


def test_unknown_basis_is_refused():
    with pytest.raises(MartensiaError, match="'at' or 'wt'"):
        parse_many(["NiTi"], "weight")


def assert_batch_matches_single(texts, basis):
    frame, errors = parse_many(texts, basis)
    for text, row, error in zip(texts, frame.to_numpy(), errors, strict=True):
        try:
            expected = parse_composition(text, basis), None
        except MartensiaError as refusal:
            expected = {}, str(refusal)
        assert ({s: v for s, v in zip(frame.columns, row, strict=True) if v}, error) == expected


@pytest.mark.parametrize("basis", [None, "wt"])
def test_batch_equals_one_at_a_time_to_the_bit(basis):
    texts = [text for text, _ in READABLE + REFUSED]
    assert_batch_matches_single(texts + texts[::-1], basis)


def test_cells_that_are_not_text_lose_only_their_own_row():
    cells = [None, np.nan, pd.NA, pd.NaT, 50.3, True, [1, 2], pd.Timestamp(0), "NiTi"]
    frame, errors = parse_many(pd.Series(cells, index=range(10, 19)))
    assert frame.sum(axis=1).tolist() == [0] * 8 + [1]
    assert errors[:4] == ["the composition is missing"] * 4
    assert [error is None for error in errors] == [False] * 8 + [True]


@pytest.mark.parametrize("cells", [[], ["Nitinol"]])
def test_batch_with_nothing_readable(cells):
    frame, errors = parse_many(cells, "wt")
    assert len(frame) == len(errors) == len(cells)


alloys = st.dictionaries(st.sampled_from(SYMBOLS), st.floats(1e-6, 1), min_size=1, max_size=8).map(
    lambda amounts: {s: a / sum(amounts.values()) for s, a in amounts.items()}
)


def written(composition, scale):
    return "".join(f"{symbol}{scale * share:.14f}" for symbol, share in composition.items())


@seeded
@given(alloys)
def test_printed_form_reads_back(alloy):
    (formula,) = formulas(to_frame([alloy]))
    assert parse_composition(formula) == pytest.approx(alloy, rel=1e-5)


@seeded
@given(alloys, st.sampled_from([1, 100, 1000]), st.data())
def test_order_and_scale_do_not_matter(alloy, scale, data):
    shuffled = dict(data.draw(st.permutations(list(alloy.items()))))
    assert parse_composition(written(shuffled, scale)) == pytest.approx(alloy, rel=1e-6)


@seeded
@given(alloys)
def test_weight_percent_reads_back(alloy):
    weights = atomic_to_weight(to_frame([alloy])).iloc[0].to_dict()
    assert parse_composition(written(weights, 100) + " wt%") == pytest.approx(alloy, rel=1e-6)


PIECES = "Ni Ti Hf N B co NI x 0 1 2 50 25 .5 100 ( ) [ ] - , : % at% wt% bal _{ }"
near_misses = st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=9).map("".join)


@seeded
@given(st.lists(near_misses | st.text(max_size=20), min_size=15, max_size=15))
def test_any_text_gives_a_composition_or_a_one_line_message(texts):
    frame, errors = parse_many(texts)
    assert frame.sum(axis=1).tolist() == pytest.approx([float(e is None) for e in errors])
    assert (frame.to_numpy() >= 0).all()
    assert all(len(error.splitlines()) == 1 for error in errors if error)
    assert_batch_matches_single(texts, None)
