# Owned by the lending team.
- config:
    id: library/borrow
    platform: ios
    driver: IOS_HOST

- trailhead:
    step: Start as a member
    tools: []

- prompts:
    # Asked once an install.
    - step: Allow the camera
      recording:
        tools:
          - tapOnElementWithText: {text: Allow}

    - verify: The scanner shows
