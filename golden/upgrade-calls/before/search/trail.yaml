config:
  devices:
    ios: IOS_HOST
    ios-ipad: IOS_AXE

trail:
  - step: Search for tea
    recording:
      ios:
        - tapOnElementBySelector:
            selector:
              textRegex: Search # the tab
      web:
        - playwright_type: {ref: e4, text: tea}
        - web_press_key: {key: Enter}
