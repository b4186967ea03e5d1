"""How the Android and iOS files of one suite differ, where they mean one step."""

import pytest
from pairing.labelled import legacy_text

from migrate import convert_texts


def count_steps(existing=None, **devices):
    """A step is its text and its call, or a text whose call says nothing."""
    files = {}
    for device, steps in devices.items():
        name = device.replace("_", "-")
        spelled = [(step, "point") if isinstance(step, str) else step for step in steps]
        files[f"{name}.trail.yaml"] = legacy_text(name, spelled)
    if existing:
        files["trail.yaml"] = existing
    result = convert_texts(files)
    assert result.ok, result.findings
    return result.files["trail.yaml"].count("recording:")


def count_between_sure_pairs(android, ios):
    return count_steps(android=["Volto", android, "Fecho"], ios=["Volto", ios, "Fecho"]) - 2


@pytest.mark.parametrize(
    ("android", "ios"),
    [
        ("Log in to the Android client", "Log in to the iOS client"),
        ("Rotate the Android phone", "Rotate the iPhone"),
        ("Reset the android emulator.", "Reset the iOS Simulator"),
        ("[Android] Pay", "[iOS] Pay"),
        ("Androidアプリを起動する", "iOSアプリを起動する"),
    ],
)
def test_a_file_s_own_name_does_not_part_two_steps(android, ios):
    assert count_steps(android=[android], ios=[ios]) == 1


def test_nor_does_that_of_one_device_of_a_family():
    assert count_steps(ios_iphone=["Turn the iPhone"], ios_ipad=["Turn the iPad"]) == 1


def test_nor_in_an_existing_trail():
    existing = "trail:\n  - step: Reset the Android app\n    recording: {android: [a: ]}\n"
    assert count_steps(existing, ios=["Reset the iOS app"]) == 1


def test_a_name_that_a_step_is_about_does():
    assert count_steps(android=["Filter by iOS"], ios=["Filter by Android"]) == 2
    both = ["Filter by Android", "Filter by iOS"]
    assert count_steps(android=both, ios=both[1:]) == 2
    assert count_steps(android=both[:1], ios=both[::-1]) == 2


@pytest.mark.parametrize("form", ["{}. ", "{}) ", "({}) ", "Step {}: ", "{} - ", "{}.", "手順{}："])  # noqa: RUF001
def test_nor_does_a_step_s_number(form):
    def numbered(*texts):
        return [form.format(number) + text for number, text in enumerate(texts, 1)]

    android = numbered("Open the shop", "Add 2 teas", "Confirm the order")
    ios = numbered("Open the shop", "Allow alerts", "Add 2 teas", "Confirm order")
    assert count_steps(android=android, ios=ios) == 4


def test_a_number_in_a_file_that_is_not_numbered_does():
    assert count_between_sure_pairs("1. Mai wählen", "2. Mai wählen") == 2


@pytest.mark.parametrize(
    ("android", "ios", "call"),
    [
        ("Clico no botão Pagar", "Toco no botão Pagar", "tap Pagar"),
        ("Clico em Pagar", "Toco no botão Pagar", "tap Pagar"),
        ("Clico no botão Save", "Toco no botão Save", "tap Save"),
        ("Klicke auf Speichern", "Tippe auf Speichern", "tap Speichern"),
        ("Escribo Lisboa", "Introduzco Lisboa", "type Lisboa"),
        ("Нажимаю Оплатить", "Выбираю Оплатить", "tap Оплатить"),
        ("予約ボタンをクリックする", "予約ボタンをタップする", "tap 予約"),
        ("「予約する」を押す", "「予約する」をタップ", "tap 予約する"),
        ("Saveボタンを押す", "Saveボタンをタップ", "tap Save"),
        ("点击预订按钮", "轻触预订按钮", "tap 预订"),
        ("예약 버튼을 클릭한다", "예약 버튼을 누른다", "tap 예약"),
        ("예약을 클릭한다", "예약을 누른다", "tap 예약"),
        ("คลิกปุ่มจองห้อง", "แตะปุ่มจองห้อง", "tap จองห้อง"),
    ],
)
def test_agreeing_recordings_join_in_any_language(android, ios, call):
    assert count_between_sure_pairs((android, call), (ios, call)) == 1


@pytest.mark.parametrize(
    ("android", "ios", "call"),
    [
        ("Zet de lamp aan", "Zet de lamp uit", "tap Lamp"),
        ("音量を上げる", "音量を下げる", "tap 音量"),
        ("Elijo recibir avisos", "Elijo no recibir avisos", "tap Avisos"),
        ("Aceito os termos", "Não aceito os termos", "tap Termos"),
    ],
)
def test_but_not_opposites_on_one_switch(android, ios, call):
    assert count_between_sure_pairs((android, call), (ios, call)) == 2


@pytest.mark.parametrize("text", ["Choose seat {}", "Escolho o lugar {}", "座席{}を選ぶ"])
@pytest.mark.parametrize(
    "codes", [("31A", "31D"), ("31a", "31d"), ("A31", "S31"), ("31", "31A"), ("AB-7", "CD-7")]
)
def test_codes_that_differ_never_join(text, codes):
    steps = [(text.format(code), "tap Seat") for code in codes]
    assert count_between_sure_pairs(*steps) == 2


def test_nor_where_only_a_call_has_the_other_code():
    steps = ("Choose seat 31A", "tap Seat 31A"), ("Choose the seat", "tap Seat 31D")
    assert count_between_sure_pairs(*steps) == 2


@pytest.mark.parametrize(
    ("android", "ios"), [("Choose seat 31A", "Pick the seat 31a"), ("Buy 5GB", "Buy the 5 GB")]
)
def test_one_code_or_amount_in_two_spellings_joins(android, ios):
    assert count_between_sure_pairs(android, ios) == 1
