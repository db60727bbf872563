#!/usr/bin/env bash
# Runs SeaweedFS on loopback as an S3 store for tests, with the bucket "tallyard". The process becomes the store, so
# its id stops it, and a second run on the same folder has the same files.
#
#     AWS_ACCESS_KEY_ID=... AWS_SECRET_ACCESS_KEY=... scripts/s3-server.sh FOLDER PORT
#
# It prints "ready" once a file can be written. It takes PORT to PORT+3, and the same four plus 10000.
set -euo pipefail

folder=${1:?give a folder for the files}
port=${2:?give a port}
: "${AWS_ACCESS_KEY_ID:?set it to the key that the store is to accept}"
: "${AWS_SECRET_ACCESS_KEY:?set it to the secret that the store is to accept}"
if ! command -v weed >/dev/null; then
    echo "SeaweedFS (weed) is not on the PATH. conda-forge has it, as seaweedfs." >&2
    exit 1
fi

request() {
    curl --silent --output /dev/null --max-time 20 --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 \
        --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$@"
}

bucket=http://127.0.0.1:$port/tallyard
write() { request --fail --request PUT --data ready "$bucket/ready"; }

make_bucket() {
    while kill -0 $$ 2>/dev/null; do
        # SeaweedFS takes one write at once, and then stalls for 15 seconds while it adds volumes.
        if request --request PUT "$bucket" && write && sleep 1 && write; then
            echo ready
            return
        fi
        sleep 0.2
    done
}

mkdir -p "$folder"
make_bucket &
exec weed server -dir="$folder" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none \
    -s3 -s3.port="$port" -s3.port.iceberg=0 -master.port=$((port + 1)) -volume.port=$((port + 2)) \
    -filer.port=$((port + 3)) -master.volumeSizeLimitMB=1024 -volume.max=32 -volume.preStopSeconds=0 \
    >>"$folder/log" 2>&1
