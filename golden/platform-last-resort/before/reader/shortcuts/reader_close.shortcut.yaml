id: reader_close
shortcut:
  from: reader/page
  to: reader/shelf
tools:
  - swipe: {direction: DOWN}
