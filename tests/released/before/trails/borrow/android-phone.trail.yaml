# Borrows one book with the test card.
- config:
    id: library/borrow
    title: Borrow a book
    displayName: Borrowing
    platform: android
    driver: ANDROID_ONDEVICE_ACCESSIBILITY
    tags: [smoke]
    source:
      type: HANDWRITTEN
- tools:
    - launchApp: {appId: org.example.library}
- prompts:
    - step: Open the catalogue
      recording:
        tools:
          - tapOnElementBySelector:
              reason: The tab is in view.
              nodeSelector: {androidAccessibility: {textRegex: Catalogue}}
    - step: Take out the first title
      recording:
        tools:
          # The list loads slowly.
          - tapOnPoint: {x: 120, y: 300}
- tools:
    - library_flushLoans: {}
    - hideKeyboard: {}
- prompts:
    - verify: The loan is listed
      maxRetries: 4
