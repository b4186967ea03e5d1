# Owned by the catalogue team.

- config:
    # Shown in the nightly report.
    title: Search by author
    driver: IOS_HOST
- prompts:
    # The index is rebuilt at midnight.
    - step: Search for Austen
      recording: # made on the simulator
        tools:
          - inputText: {text: Austen}

    # Results fade in.
    - verify: Emma is listed
      # The cover has no label, so the LLM reads it.

# Paging has its own trail.
# Dictation is not covered.
