import oracle
import pytest

from migrate import convert_texts
from migrate.pairing.comparer import StepComparer


def recorded(texts, platform):
    call = "{{tools: [{{tapOn: {{on: {}, at: {}}}}}]}}"
    steps = (
        f"    - step: {text}\n      recording: {call.format(platform, at)}\n"
        for at, text in enumerate(texts)
    )
    return "- prompts:\n" + "".join(steps)


def merged_texts(**platforms):
    before = {f"{name}.trail.yaml": recorded(texts, name) for name, texts in platforms.items()}
    after = convert_texts(before).files
    for name in platforms:
        assert oracle.behaviour(after, name) == oracle.behaviour(before, name)
    return [step["step"] for step in oracle.load(after["trail.yaml"])["trail"]]


@pytest.mark.parametrize(
    ("android", "ios", "merged"),
    [("ABC", "AC", "ABC"), ("AXC", "AYC", "AXYC"), ("ANNB", "ANB", "ANNB"), ("AB", "CD", "ABCD")],
)
def test_two_files_need_no_more_steps_than_this(android, ios, merged):
    assert "".join(merged_texts(android=android, ios=ios)) == merged


def test_a_third_file_may_settle_the_order_of_two_others():
    assert "".join(merged_texts(android="A", ios="B", web="BA")) == "BA"


@pytest.mark.slow
def test_a_trail_of_2000_steps_aligns():
    texts = [f"Open page {number}" for number in range(2000)]
    ios = [text for number, text in enumerate(texts) if number % 7]
    assert merged_texts(android=texts, ios=ios) == texts


@pytest.mark.slow
def test_a_long_reworded_trail_aligns_with_few_comparisons(monkeypatch):
    # No output shows how many steps were compared, so this one test looks inside.
    compared = []
    measure_fit = StepComparer.measure_fit

    def count_and_measure(*arguments):
        compared.append(arguments)
        return measure_fit(*arguments)

    monkeypatch.setattr(StepComparer, "measure_fit", count_and_measure)
    android = [f"Open the report {number}" for number in range(400)]
    ios = [f"Go to report {number} now" for number in range(400) if not 100 <= number < 160]
    assert merged_texts(android=android, ios=ios) == android
    assert len(compared) < 10 * len(android)
