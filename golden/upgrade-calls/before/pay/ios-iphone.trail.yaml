- prompts:
    - step: Start afresh
      recording:
        tools:
          - clearAppData: {packageName: com.example.shop}
    - step: Accept the terms
      recording:
        tools:
          - tapOnElementBySelector:
              selector:
                textRegex: Terms
              nodeSelector:
                iosMaestro:
                  resourceIdRegex: terms_switch
          - assertVisibleBySelector:
              selector: {idRegex: terms_switch, checked: true}
