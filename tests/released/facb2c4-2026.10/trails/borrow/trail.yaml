# [android-phone] Borrows one book with the test card.
config:
  id: library/borrow
  title: Borrow a book
  # From ios-iphone.trail.yaml: title: Borrow a book on an iPhone
  # From android-phone.trail.yaml: displayName: Borrowing
  tags: [smoke, apple]
  metadata:
    source: HANDWRITTEN
  devices:
    android-phone:
      driver: ANDROID_ONDEVICE_ACCESSIBILITY
    ios-iphone:
      driver: IOS_HOST

trailhead:
  step: Launch the app
  recording:
    android-phone:
      launchApp: {appId: org.example.library}
    ios-iphone:
      launchApp: {appId: org.example.Library}

trail:
  - step: Allow notifications # [ios-iphone] only on a fresh install
    recording:
      android-phone: []
      ios-iphone:
        - tapOnPoint: {x: 200, y: 480}

  - step: Open the catalogue
    # From ios-iphone.trail.yaml: step: Open the catalogue tab
    recording:
      android-phone:
        - tapOnElementBySelector:
            reason: The tab is in view.
            nodeSelector: {androidAccessibility: {textRegex: Catalogue}}
      ios-iphone:
        - tapOnElementBySelector:
            nodeSelector: {iosMaestro: {textRegex: Catalogue}}

  - step: Take out the first title
    recording:
      android-phone:
        # The list loads slowly.
        - tapOnPoint: {x: 120, y: 300}
      ios-iphone: []

  - step: Run library_flushLoans, then hide the keyboard
    recording:
      android-phone:
        - library_flushLoans: {}
        - hideKeyboard: {}
      ios-iphone: []

  - step: Pick any book and borrow it
    # From ios-iphone.trail.yaml: step: Borrow the first title
    recording:
      android-phone: []
      ios-iphone:
        - tapOnPoint: {x: 90, y: 260}

  - verify: The loan is listed
    maxRetries: 4
