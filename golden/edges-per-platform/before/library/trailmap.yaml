id: library
target:
  display_name: Library
