id: shop_reset
description: Go back to the start.
surface_to_llm: false  # only trails call it
tools:
  - launchApp: {appId: com.example.shop}
