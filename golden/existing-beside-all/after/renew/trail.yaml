config:
  devices:
    all: {}
    ios-ipad:
      driver: IOS_HOST
      locale: fr
    ios-iphone:
      driver: IOS_HOST

trail:
  - step: Open the loans
    recording:
      all:
        - library_openLoans: {}
      ios-ipad:
        - library_openLoans:
            tab: Current
      ios-iphone:
        - library_openLoans:
            tab: Current

# From trail.yaml, replaced by ios-ipad.trail.yaml and ios-iphone.trail.yaml. No device runs this.
# In `devices`:
#   ios-ipad:
#     locale: fr
