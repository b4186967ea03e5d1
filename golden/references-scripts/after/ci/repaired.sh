find trails/shop -name '*trail.yaml' | xargs trailblaze run
for T in pay rate; do trailblaze run "trails/shop/$T/trail.yaml"; done
