#!/bin/sh
# Runs one Garage node, and at its first start makes the bucket "tallyard" and the key.
set -eu

# Only this script talks to the node, so the secret need not outlive it.
GARAGE_RPC_SECRET=$(od -An -N32 -tx1 -v /dev/urandom | tr -d ' \n')
export GARAGE_RPC_SECRET

set_up() {
    until garage status >/dev/null 2>&1; do sleep 1; done
    if ! garage layout show | grep -q 'layout version: [1-9]'; then
        # With one node, the capacity limits nothing.
        garage layout assign --zone here --capacity 1T "$(garage node id --quiet | cut -d @ -f 1)"
        garage layout apply --version 1
    fi
    garage key info "$AWS_ACCESS_KEY_ID" >/dev/null 2>&1 ||
        garage key import --yes -n tallyard "$AWS_ACCESS_KEY_ID" "$AWS_SECRET_ACCESS_KEY" >/dev/null
    garage bucket info tallyard >/dev/null 2>&1 || garage bucket create tallyard
    garage bucket allow --read --write --key "$AWS_ACCESS_KEY_ID" tallyard
    touch /data/ready
}

[ -e /data/ready ] || set_up &
# At its default level, Garage logs every request.
RUST_LOG=warn exec garage server
