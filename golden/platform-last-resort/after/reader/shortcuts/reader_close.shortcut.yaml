id: reader_close
shortcut:
  from: reader/page
  to: reader/shelf
ios:
  - swipe: {direction: DOWN}
