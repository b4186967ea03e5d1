config:
  devices:
    ios: IOS_HOST
    ios-ipad: IOS_AXE

trail:
  - step: Search for tea
    recording:
      ios:
        - tapOnElementBySelector:
            nodeSelector:
              iosMaestro:
                textRegex: Search # the tab
      ios-ipad:
        - tapOnElementBySelector:
            nodeSelector:
              iosAxe:
                labelRegex: Search # the tab
      web:
        - web_type: {ref: e4, text: tea}
        - web_pressKey: {key: Enter}
