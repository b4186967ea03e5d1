id: library
