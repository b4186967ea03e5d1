# Owned by the catalogue team.
# Needs the emulator with Play services.

- config:
    # Shown in the nightly report.
    title: Search by author
    driver: ANDROID_ONDEVICE_ACCESSIBILITY # the other one misses the chips
- prompts:
    # The index is rebuilt at midnight.
    - step: Search for Austen # by surname
      recording:
        tools:
          # Focus first.
          - tapOnElementWithText: {text: Search}
          - inputText:
              text: Austen # in the seed data
          # The keyboard may stay up.

    - verify: Emma is listed
      # Below the fold on small screens.
      recording:
        tools:
          - scrollUntilTextIsVisible: {text: Emma}

# Paging has its own trail.
