- config:
    title: Search the catalogue
    # Asked for by the help desk.
    ticket: LIB-12
- prompts:
    - step: Search for tea
      recording:
        tools:
          - inputText: {text: tea}
