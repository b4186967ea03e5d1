- config:
    driver: ANDROID_ONDEVICE_ACCESSIBILITY
    skip: Phones cannot print
- prompts:
    - step: Print the receipt
