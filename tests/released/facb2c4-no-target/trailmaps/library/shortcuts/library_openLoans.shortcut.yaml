id: library_openLoans
description: Open the loans.
shortcut: {from: library/home, to: library/loans}
android:
  - tapOnPoint: {x: 10, y: 700} # the second tab
ios:
  - tapOnPoint: {x: 20, y: 700} # the second tab
