- config:
    id: x
    platform: ios # not visionOS
    title: T
- prompts:
    - step: Go
      recording: {tools: [{b: {}}]}
