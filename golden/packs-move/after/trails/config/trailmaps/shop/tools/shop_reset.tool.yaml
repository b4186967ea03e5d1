id: shop_reset
class: com.example.Reset
is_for_llm: false  # only trails call it
