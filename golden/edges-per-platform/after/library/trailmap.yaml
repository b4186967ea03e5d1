id: library
target:
  display_name: Library
  tools:
    - library_openLoans
    - library_start
