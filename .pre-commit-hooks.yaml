- id: trail-migrate
  name: trail-migrate convert --check
  description: Fail when a staged Trailblaze file is in a legacy format
  entry: trail-migrate convert --check
  language: python
  files: (^|[/.])trail\.yaml$|(^|/)(trail)?blaze\.yaml$|\.(shortcut|trailhead|waypoint)\.yaml$
  types: []  # the default leaves out symbolic links, and a blaze.yaml may be one
  require_serial: true

- id: trail-migrate-check
  name: trail-migrate check
  description: Lint trails, waypoints and the edges between them
  entry: trail-migrate check
  language: python
  files: (^|[/.])trail\.yaml$|(^|/)(trail)?blaze\.yaml$|\.(shortcut|trailhead|waypoint)\.yaml$
  types: []
  pass_filenames: false  # an edge may name a waypoint that is not staged
