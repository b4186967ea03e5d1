- prompts:
    - step: Dismiss the cookie notice
      recording:
        autoSatisfied: true
    - text: Open the catalogue
