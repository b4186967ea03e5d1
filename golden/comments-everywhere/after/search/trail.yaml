# Owned by the catalogue team.
# [android] Needs the emulator with Play services.

config:
  # Shown in the nightly report.
  title: Search by author
  devices:
    android: ANDROID_ONDEVICE_ACCESSIBILITY # the other one misses the chips
    ios: IOS_HOST

trail:
  # The index is rebuilt at midnight.
  - step: Search for Austen # [android] by surname
    recording:
      android:
        # Focus first.
        - tapOnElementWithText: {text: Search}
        - inputText:
            text: Austen # in the seed data
        # The keyboard may stay up.
      ios: # made on the simulator
        - inputText: {text: Austen}

  # [ios] Results fade in.
  - verify: Emma is listed
    # [ios] The cover has no label, so the LLM reads it.
    recording:
      android:
        # Below the fold on small screens.
        - scrollUntilTextIsVisible: {text: Emma}

# Paging has its own trail.
# [ios] Dictation is not covered.
