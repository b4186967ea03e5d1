# [android] header
# [android] nothing
config: # [android] on config
  id: x # [android] on id
  # [android] above platform
  # From android.trail.yaml: platform: android # on platform
  # [android] end of config

# [android] above trailhead
# [android] on trailhead
# [android] above th step
trailhead:
  step: Start # [android] on th step
  recording:
    android: # on th tools
      # above th tools
      # above th call
      go: {} # on th call
      # after th call
    ios: {}

trail:
  # [android] above prompts
  # [android] on prompts
  # [android] on dash
  - step: One
    # [android] above maxRetries
    maxRetries: 2 # [android] on maxRetries
    recording:
      android: # on recording
        # above recording
        # above tools
        # on tools
        - a: {}
        # after tools
        # after recording
  # [android] after step one

  # [android] above tools item
  - step: B
    recording:
      android: # on tools item
        - b: {}
        # after b
      ios: []

  # [android] above late text
  - step: Two
    recording:
      android: [] # on empty
  # [android] last
