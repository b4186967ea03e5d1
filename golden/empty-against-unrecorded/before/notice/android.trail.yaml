- prompts:
    - step: Dismiss the cookie notice
      recording:
        tools: []
    - step: Open the catalogue
      recording:
        tools:
          - tapOnElementWithText: {text: Catalogue}
