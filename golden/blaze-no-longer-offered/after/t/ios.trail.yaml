- prompts:
    - step: Go
      recording: {tools: [{a: {}}]}
