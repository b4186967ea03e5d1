- config:
    driver: ANDROID_ONDEVICE_INSTRUMENTATION
- prompts:
    - step: Start afresh
      recording:
        tools:
          - clearAppData:
              packageName: com.example.shop # the debug build
    - step: Accept the terms
      recording:
        tools:
          - tapOnElementBySelector:
              selector:
                # the label is a child of the row
                containsChild:
                  textRegex: Terms
                index: "0"
          - assertVisibleBySelector:
              selector:
                idRegex: terms
                checked: true
