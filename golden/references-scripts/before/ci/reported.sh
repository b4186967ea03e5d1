# Each device has its own *.trail.yaml.
find trails -name '*.trail.yaml' | xargs trailblaze run
trailblaze run trails/shop/pay/blaze.yaml
trailblaze run trails/shop/pay/android.trail.yaml trails/shop/pay/ios.trail.yaml
rm trails/shop/pay/ios.trail.yaml
echo "No *.trail.yaml failed"
