id: shop_reset
class: com.example.Reset
surface_to_llm: false  # only trails call it
