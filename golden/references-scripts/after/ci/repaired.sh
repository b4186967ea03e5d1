find trails/shop -name '*trail.yaml' | xargs yamllint
for T in pay rate; do trailblaze run --device android "trails/shop/$T/trail.yaml"; done
trailblaze run --no-use-recorded-steps --no-save-recording trails/shop/pay/trail.yaml --device ios
