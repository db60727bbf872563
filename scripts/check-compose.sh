#!/usr/bin/env bash
# Validates the Compose files, and that they have no default secret. It needs no Docker engine, and starts nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

if docker compose version >/dev/null 2>&1; then
    compose=(docker compose)
elif command -v docker-compose >/dev/null; then
    compose=(docker-compose)
else
    echo "Docker Compose is not installed. conda-forge has it, as docker-compose." >&2
    exit 1
fi
compose+=(--env-file /dev/null --file docker-compose.yml)

export TALLYARD_DOMAIN=tasks.example.org DATABASE_PASSWORD=one STORAGE_SECRET=another
"${compose[@]}" config --quiet
"${compose[@]}" --file deploy/programs.yml config --quiet
for secret in DATABASE_PASSWORD STORAGE_SECRET; do
    if env --unset "$secret" "${compose[@]}" config --quiet 2>/dev/null; then
        echo "docker-compose.yml starts without $secret." >&2
        exit 1
    fi
done
echo "The Compose files are valid."
