- prompts:
    - step: A
      recording: {tools: [{tap: {text: x}}]}
