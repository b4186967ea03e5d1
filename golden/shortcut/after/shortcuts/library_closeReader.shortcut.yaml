# Leaves the book where it is.
id: library_closeReader
shortcut: {from: library/android/reader, to: library/android/shelf}
parameters: []

# Twice, as the first one only hides the toolbar.
android:   # recorded on a phone
    - mobile_maestro: {commands: [{back: {}}]}
    - mobile_maestro: {commands: [{back: {}}]}
