config:
  id: library/fees
  title: Pay a late fee
  # From ios.trail.yaml: title: Settle a late fee
  # From blaze.yaml: title: Late fees
  target: library
  tags:
    - payments
    - smoke
    - wallet # [ios] needs a sandbox card
  metadata:
    team: lending
    # From ios.trail.yaml: team: mobile
    source: HANDWRITTEN
    sourceReason: The card form defeats the recorder
    ticket: LIB-88
  # From android.trail.yaml: owner: mira
  context: The member owes 2.50.
  priority: P1

trail:
  - step: Pay the fee
