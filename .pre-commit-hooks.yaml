- id: trail-migrate
  name: trail-migrate convert --check
  description: Fail when a staged Trailblaze file is in a legacy format
  entry: trail-migrate convert --check --tracked-only
  language: python
  files: (^|[/.])trail\.yaml$|(^|/)(trail)?blaze\.yaml$|\.(shortcut|trailhead|waypoint)\.yaml$
  types: []  # the default leaves out symbolic links, and a blaze.yaml may be one
  require_serial: true

- id: trail-migrate-check
  name: trail-migrate check
  description: Lint trails, waypoints and the edges between them
  entry: trail-migrate check --tracked-only
  language: python
  always_run: true  # pre-commit counts no deleted file, and an edge may name a deleted waypoint
  pass_filenames: false  # an edge may name a waypoint that is not staged
