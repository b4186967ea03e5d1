find trails/shop -name '*.trail.yaml' | xargs yamllint
for T in pay rate; do trailblaze run "trails/shop/$T/android.trail.yaml"; done
trailblaze run trails/shop/pay/blaze.yaml --device ios
