id: library_reset
class: org.example.library.ResetTool
shortcut: {from: library/android/reader, to: library/android/shelf}
