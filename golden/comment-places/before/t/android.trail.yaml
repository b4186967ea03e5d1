# header
# nothing
- config: # on config
    id: x # on id
    # above platform
    platform: android # on platform
    # end of config
# above trailhead
- trailhead: # on trailhead
    # above th step
    step: Start # on th step
    # above th tools
    tools: # on th tools
      # above th call
      - go: {} # on th call
      # after th call
# above prompts
- prompts: # on prompts
    - # on dash
      step: One
      # above maxRetries
      maxRetries: 2 # on maxRetries
      # above recording
      recording: # on recording
        # above tools
        tools: # on tools
          - a: {}
        # after tools
      # after recording
    # after step one
# above tools item
- tools: # on tools item
    - b: {}
    # after b
- prompts:
    - recording:
        tools: [] # on empty
      # above late text
      step: Two
    # last
