- config:
    id: library/borrow
    title: Borrow a book on an iPhone
    platform: ios
    driver: IOS_HOST
    tags: [smoke, apple]
- tools:
    - launchApp: {appId: org.example.Library}
- prompts:
    - step: Allow notifications # only on a fresh install
      recording:
        tools:
          - tapOnPoint: {x: 200, y: 480}
    - step: Open the catalogue tab
      recording:
        tools:
          - tapOnElementBySelector:
              nodeSelector: {iosMaestro: {textRegex: Catalogue}}
    - step: Borrow the first title
      recording:
        tools:
          - tapOnPoint: {x: 90, y: 260}
    - verify: The loan is listed
      maxRetries: 4
