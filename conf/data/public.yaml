synthetic: false
# A folder that is tried before the public addresses.
mirror: ${oc.env:MARTENSIA_MIRROR,null}
