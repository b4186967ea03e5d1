- prompts:
    - recording:
        tools: []
