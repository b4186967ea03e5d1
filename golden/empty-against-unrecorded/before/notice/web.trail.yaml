- prompts:
    - step: Dismiss the cookie notice
    - step: Open the catalogue
      recording:
        tools:
          - web_click: {ref: catalogue}
