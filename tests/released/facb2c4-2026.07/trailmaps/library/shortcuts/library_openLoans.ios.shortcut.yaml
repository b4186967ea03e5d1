id: library_openLoans
description: Open the loans.
shortcut: {from: library/home, to: library/loans}
tools:
  - tapOnPoint: {x: 20, y: 700} # the second tab
