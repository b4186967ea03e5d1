trailblaze run --device ios loans/renew/ios-iphone.trail.yaml
