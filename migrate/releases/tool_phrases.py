"""What a call of one of Trailblaze's own tools does, in the words of a step.

A tool has a general phrase, and may have one that names arguments. `{label}` is the text by which
the call finds its element. A check's phrase says what must be true.
"""

from __future__ import annotations

_TAP = "tap the element", 'tap "{label}"'
_LONG_PRESS = "long-press the element", 'long-press "{label}"'
_SHOWS = "the expected element shows", 'the screen shows "{label}"'
_SHOWS_NOT = "the element is gone", 'the screen does not show "{label}"'
_TYPE = ("fill in the field",)
_SWIPE = "swipe", "swipe {direction}"
_WAIT = ("wait for the screen to settle",)
_REMEMBER = "remember a value from the screen", "remember the value as {variable}"
_FILE = "put a file on the device", "put {fileName} on the device"
_BENCHMARK = "androidworldbenchmarks_"

PHRASES: dict[str, tuple[str, ...]] = {
    # The app and the device
    "launchApp": ("launch the app", "launch the app {appId}"),
    "openApp": ("open the app", "open the app {appId}"),
    "stopApp": ("stop the app", "stop the app {appId}"),
    "openUrl": ("open the link", "open {url}"),
    "mobile_clearAppData": ("clear the app's data", "clear the data of {appId}"),
    "mobile_listInstalledApps": ("list the installed apps",),
    "mobile_listInstalledAppsDetailed": ("list the installed apps",),
    "mobile_maestro": ("run the Maestro commands",),
    "mobile_setClipboard": ("put the text on the clipboard",),
    "mobile_pasteClipboard": ("paste from the clipboard",),
    "mobile_networkConnection": ("set the network connection",),
    "mobile_setOrientation": ("turn the device",),
    "networkConnection": ("set the network connection",),
    "switchDevice": ("switch to the other device", "switch to the device {name}"),
    "android_adbShell": ("run the shell command on the device",),
    "android_forceStop": ("stop the app", "stop the app {appId}"),
    "android_grantAppOpsPermission": ("grant the permission", "grant the permission {permission}"),
    "android_grantPermissions": ("grant the app its permissions", "grant {appId} its permissions"),
    "android_sendBroadcast": ("send the broadcast", "send the broadcast {action}"),
    "android_systemUiDemoMode": ("set the status bar's demo mode",),
    "android_writeBytesToFile": ("put a file on the device", "write {devicePath}"),
    "android_writeFileToDownloads": _FILE,
    "android_writeImageToMediaStore": _FILE,
    "ios_resetKeychain": ("reset the keychain",),
    "exec": ("run the command on the host",),
    "script": ("run the script",),
    "playwright_desktop_launchGoose": ("launch Goose",),
    # Touch and keys
    "tap": _TAP,
    "tapOn": _TAP,
    "tapOnAccessibilityNode": _TAP,
    "tapOnElementBySelector": _TAP,
    "tapOnElementWithAccessibilityText": _TAP,
    "tapOnElementWithText": _TAP,
    "tapOnPoint": ("tap the screen", "tap the screen at {x}, {y}"),
    "longPress": _LONG_PRESS,
    "longPressElementWithAccessibilityText": _LONG_PRESS,
    "longPressOnElementWithText": _LONG_PRESS,
    "dragByPoints": ("drag across the screen",),
    "dragTo": ("drag the element",),
    "swipe": _SWIPE,
    "swipeWithRelativeCoordinates": ("swipe",),
    "scrollUntilTextIsVisible": ("scroll to the element", 'scroll to "{label}"'),
    "pressBack": ("go back",),
    "pressKey": ("press the key", "press the {keyCode} key"),
    "hideKeyboard": ("hide the keyboard",),
    "inputText": ("fill in the focused field",),
    "inputTextRandom": ("fill in the focused field with a random value",),
    "eraseText": ("clear the focused field",),
    "clearText": ("clear the focused field",),
    "type": _TYPE,
    # Waiting and noting
    "wait": _WAIT,
    "sleep": ("pause",),
    "waitForChange": ("wait for the screen to change",),
    "waitUntilNotVisible": ("wait for the element to go", 'wait for "{label}" to go'),
    "takeSnapshot": ("take a snapshot",),
    "dumpMemory": ("log the remembered values",),
    "findMatches": ("find the matching elements",),
    "rememberNumber": _REMEMBER,
    "rememberText": _REMEMBER,
    "rememberWithAi": _REMEMBER,
    # Checks
    "assertWaypoint": ("the expected waypoint shows", "the screen is {waypoint}"),
    "assertVisible": _SHOWS,
    "assertVisibleBySelector": _SHOWS,
    "assertVisibleWithAccessibilityText": _SHOWS,
    "assertVisibleWithResourceId": (_SHOWS[0], "the element {resourceId} shows"),
    "assertVisibleWithText": _SHOWS,
    "assertNotVisibleBySelector": _SHOWS_NOT,
    "assertNotVisibleWithText": _SHOWS_NOT,
    "assertEquals": ("the value is the expected one",),
    "assertNotEquals": ("the two values differ",),
    "assertMath": ("the calculation gives the expected result",),
    "assertWithAi": ("the screen is as described",),
    # The web
    "web_navigate": ("open the page", "open {url}"),
    "web_click": ("click the element", 'click "{label}"'),
    "web_hover": ("hover over the element",),
    "web_type": _TYPE,
    "web_fillSecret": ("fill in the secret",),
    "web_selectOption": ("choose the option",),
    "web_pressKey": ("press the key", "press the {key} key"),
    "web_scroll": ("scroll the page", "scroll {direction}"),
    "web_resize": ("resize the window", "resize the window to {width} by {height}"),
    "web_applyCookies": ("set the cookies",),
    "web_evaluate": ("run the script in the page",),
    "web_snapshot": ("take a snapshot",),
    "web_wait": ("wait for the page to settle",),
    "web_waitForUrl": ("wait for the expected address",),
    "web_assertNetworkEvent": ("the expected event was sent", "the event {eventName} was sent"),
    "web_verifyElementVisible": _SHOWS,
    "web_verifyListVisible": ("the list shows its items",),
    "web_verifyTextVisible": ("the expected text shows", 'the page shows "{label}"'),
    "web_verifyValue": ("the element has the expected value",),
    # Compose and Revyl
    "compose_click": ("click the element", 'click "{label}"'),
    "compose_type": _TYPE,
    "compose_scroll": ("scroll the list",),
    "compose_wait": _WAIT,
    "compose_verify_element_visible": (_SHOWS[0], "the element {testTag} shows"),
    "compose_verify_text_visible": ("the expected text shows", _SHOWS[1]),
    "revyl_tap": _TAP,
    "revyl_type": _TYPE,
    "revyl_swipe": _SWIPE,
    "revyl_back": ("go back",),
    "revyl_navigate": ("open the link", "open {url}"),
    "revyl_pressKey": ("press the key", "press the {key} key"),
    "revyl_assert": ("the screen is as described",),
    # Trailblaze's benchmark module
    f"{_BENCHMARK}addContactToDevice": ("add a contact",),
    f"{_BENCHMARK}clearDirectory": ("clear directory", "clear directory {directoryPath}"),
    f"{_BENCHMARK}createFileOnDevice": _FILE,
    f"{_BENCHMARK}executeSqliteOnDevice": ("prepare the app's database",),
    f"{_BENCHMARK}pushAssetToDevice": ("copy the test files to the device",),
    f"{_BENCHMARK}runAdbShell": ("run the shell commands on the device",),
    f"{_BENCHMARK}sendSmsToDevice": ("send the device a text message",),
    f"{_BENCHMARK}assertAdbShellOutput": ("the shell command prints the expected output",),
    f"{_BENCHMARK}assertFileContent": ("the file has the expected content",),
    f"{_BENCHMARK}assertFileExistsOnDevice": ("the device's files are as expected",),
    f"{_BENCHMARK}assertSqliteQuery": ("the app's database holds the expected rows",),
}

# A phrase would tell an LLM what the call did only once it names the arguments: "tap the element"
# does not, and 'tap "Pay"' does. These are the exceptions.
# A trail has one app, so "launch the app" will do.
NEEDS_NO_ARGUMENTS = frozenset(
    {
        "android_forceStop",
        "clearText",
        "compose_wait",
        "dumpMemory",
        "eraseText",
        "hideKeyboard",
        "inputTextRandom",
        "ios_resetKeychain",
        "launchApp",
        "mobile_clearAppData",
        "mobile_listInstalledApps",
        "mobile_listInstalledAppsDetailed",
        "mobile_pasteClipboard",
        "openApp",
        "playwright_desktop_launchGoose",
        "pressBack",
        "revyl_back",
        "sleep",
        "stopApp",
        "takeSnapshot",
        "wait",
        "waitForChange",
        "web_snapshot",
        "web_wait",
    }
)
# Even with its arguments, the phrase leaves out what matters: a file's content, or which value.
SAYS_TOO_LITTLE = frozenset(
    {
        "android_grantPermissions",
        "android_sendBroadcast",
        "android_writeBytesToFile",
        "android_writeFileToDownloads",
        "android_writeImageToMediaStore",
        "rememberNumber",
        "rememberText",
        "rememberWithAi",
        f"{_BENCHMARK}createFileOnDevice",
    }
)
