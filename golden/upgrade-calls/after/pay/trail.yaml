config:
  devices:
    android-phone: ANDROID_ONDEVICE_INSTRUMENTATION

trail:
  - step: Start afresh
    recording:
      android-phone:
        - mobile_clearAppData:
            appId: com.example.shop # the debug build
      ios-ipad:
        - mobile_clearAppData: {appId: com.example.shop}
      ios-iphone:
        - mobile_clearAppData: {appId: com.example.shop}

  - step: Accept the terms
    recording:
      android-phone:
        - tapOnElementBySelector:
            nodeSelector:
              # the label is a child of the row
              containsChild:
                androidAccessibility:
                  textRegex: Terms
              index: 0
        - assertVisibleBySelector:
            nodeSelector:
              androidMaestro:
                resourceIdRegex: terms
                checked: true
      ios-ipad:
        - tapOnElementBySelector:
            nodeSelector:
              iosMaestro:
                resourceIdRegex: terms_switch
        - assertVisibleBySelector:
            selector: {idRegex: terms_switch, checked: true}
      ios-iphone:
        - tapOnElementBySelector:
            # Before the upgrade: selector: {textRegex: Terms}
            nodeSelector:
              iosMaestro:
                resourceIdRegex: terms_switch
        - assertVisibleBySelector:
            selector: {idRegex: terms_switch, checked: true}
