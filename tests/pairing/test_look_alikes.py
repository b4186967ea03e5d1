"""Look-alikes never join, even in the same place, with the same call, among reworded steps."""

import pytest
from pairing.labelled import legacy_text

from migrate import convert_texts

OPPOSED = [
    ("Lock the door", "Unlock the door"),
    ("Lock", "Unlock"),
    ("Follow Kim", "Tap the button to unfollow Kim"),
    ("Import the contacts", "Export the contacts"),
    ("Upload the file", "Download the file"),
    ("Connect the watch", "Disconnect the watch"),
    ("Turn the theme on", "Turn the theme off"),
    ("Enable reminders", "Switch reminders off"),
    ("Open the menu", "Close the menu"),
    ("Sign in", "Log out"),
    ("Set the volume to 8", "Set the volume to 6"),
    ("Add two teas", "Put 3 teas in the basket"),
    ("Set the total to 1.5", "Set the total to 15"),
    ("Set the offset to -5", "Set the offset to 5"),
    ("Open the first order", "Open the last order"),
    ("Press +", "Press -"),
    ("Sign in as {{ADMIN}}", "Log in as {{GUEST}}"),
    ("Convert euros to dollars", "Convert dollars to euros"),
    ("Move the file to the archive", "Move the file from the archive"),
    ("Order with ice", "Order without ice"),
    ("Enter the password", "Enter the wrong password"),
    ("verify: The order is listed", "verify: The order is no longer listed"),
    ("verify: The total is shown", "Verify the total isn't shown"),
    ("verify: The cart is empty", "verify: The cart is not empty"),
    ("Set the alarm to 7 AM", "Set the alarm to 7 p.m."),
    ("Select plan A", "Choose plan B"),
    ("Tap the + button", "Tap the - button"),
    ("Pay $10", "Pay €10"),
    ("verify: The order is listed", "verify: The order was removed from the list"),
    ("verify: The spinner is shown", "verify: The spinner goes away"),
    ("verify: The cart shows the item", "verify: The cart lacks the item"),
    ("カードをロックする", "カードのロックを解除する"),
    ("카드를 잠근다", "카드 잠금을 해제한다"),
    ("Karte sperren", "Karte entsperren"),
    ("Das WLAN aktivieren", "Das WLAN deaktivieren"),
    ("verify: Die Liste wird angezeigt", "verify: Die Liste wird nicht angezeigt"),
    ("Bloquear la tarjeta", "Desbloquear la tarjeta"),
    ("Заблокировать карту", "Разблокировать карту"),
    ("verify: 显示订单", "verify: 不显示订单"),
    ("Zet de lamp aan", "Zet de lamp uit"),
    ("音量を上げる", "音量を下げる"),
    ("音量を8にする", "音量を6にする"),
    ("verify: 注文が表示されます", "verify: 注文が表示されません"),
    ("verify: แสดงรายการ", "verify: ไม่แสดงรายการ"),
    ("verify: सूची दिखती है", "verify: सूची नहीं दिखती है"),
]
# No list has these: only the shape of the difference keeps them apart.
UNSURE = [
    ("Freeze the card", "Thaw the card"),
    ("Star the message", "Flag the message"),
    ("Sort the list by price", "Sort the list by rating"),
    ("Give her view access", "Give her edit access"),
    ("verify: The row is visible", "verify: The row is highlighted"),
    ("Zoom in", "Zoom out"),
    ("Zoom in on the map", "Zoom out on the map"),
    ("Tap the Follow button", "Tap the Following button"),
    ("Enter the password", "Re-enter the password"),
    ("verify: The Pay button is enabled", "verify: The Pay button is greyed out"),
    ("verify: The seat is available", "verify: The seat is sold out"),
    ("Delete the message", "Delete all messages"),
    ("Delete the draft", "Undo deleting the draft"),
    ("verify: The parcel is delivered", "verify: The parcel is delayed"),
    ("verify: Sipariş görünüyor", "verify: Sipariş görünmüyor"),
    ("verify: Tellimus on näha", "verify: Tellimus pole näha"),
    ("Kunci pintu depan", "Buka kunci pintu depan"),
    ("Stel de lamp feller", "Stel de lamp zachter"),
    ("锁定卡片", "解锁卡片"),
    ("画面を明るくする", "画面を暗くする"),
    ("알림을 켠다", "알림을 끈다"),
    ("เปิดการแจ้งเตือน", "ปิดการแจ้งเตือน"),
    ("شغّل الإشعارات", "أوقف الإشعارات"),
]
SAME = [
    ("Open the cart", "open the cart."),
    ("Open the cart", "Go to the shopping cart"),
    ("Sign in", "Log in"),
    ("Add 2 teas", "Add two teas"),
    ("Pay the $12.50", "Pay 12.5"),
    ("Turn off the alarm", "Disable the alarm"),
    ("Open the note", "Tap the note"),
    ("verify: The order is gone", "Check that the order is no longer shown"),
    ("Öffne den Warenkorb", "öffne den Warenkorb!"),
]


def merged(one, other, calls):
    """How many steps the two became, and whether the user is asked."""
    check = one.startswith("verify")
    call = {"label": ("tap Toggle", "see Status"), "nothing": ("point", "seeref")}[calls][check]
    around = {
        "android": [("Go to Profile", "tap Profile"), (one, call), ("Hit Reload", "tap Reload")],
        "ios": [("Open my profile", "tap Profile"), (other, call), ("Reload it", "tap Reload")],
    }
    result = convert_texts({f"{d}.trail.yaml": legacy_text(d, s) for d, s in around.items()})
    asked = any(found.code == "possible-match" for found in result.findings)
    return result.files["trail.yaml"].count("recording:") - 2, asked


@pytest.mark.parametrize("calls", ["label", "nothing"])
@pytest.mark.parametrize(("one", "other"), OPPOSED)
def test_opposed_steps_stay_apart_unasked(one, other, calls):
    assert merged(one, other, calls) == merged(other, one, calls) == (2, False)


@pytest.mark.parametrize("calls", ["label", "nothing"])
@pytest.mark.parametrize(("one", "other"), UNSURE)
def test_a_small_difference_in_equal_words_is_left_to_the_user(one, other, calls):
    assert merged(one, other, calls) == (2, True)


@pytest.mark.parametrize("calls", ["label", "nothing"])
@pytest.mark.parametrize(("one", "other"), SAME)
def test_rewordings_join(one, other, calls):
    assert merged(one, other, calls) == (1, False)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Add the teas", "Add the 2 teas"),
        ("Tap the button", 'Tap the "Pay" button'),
        ("Sign in as the user", "Sign in as the user {{NAME}}"),
        ("Open the invoice", "Archive the invoice"),
        ('Type "a  b"', 'Type "a b"'),
        ("Select Spanish", "Select French"),
        ("Select Everyday Checking", "Select Holiday Fund"),
    ],
)
def test_these_need_a_recording_that_says_they_are_one(one, other):
    assert merged(one, other, "nothing") == (2, True)
