# Two web and two worker processes on PostgreSQL and an S3 store, behind a proxy with TLS.
# docs/operating.md says what goes in .env. There is no default secret.
name: tallyard

x-storage-key: &storage-key
  # Only a name, in the shape that Garage demands.
  AWS_ACCESS_KEY_ID: GK000000000000000000000001
  AWS_SECRET_ACCESS_KEY: ${STORAGE_SECRET:?put 64 random hexadecimal digits in .env}

x-settings: &settings
  <<: *storage-key
  TALLYARD_PUBLIC_URL: https://${TALLYARD_DOMAIN:?put the host name in .env}
  TALLYARD_DATABASE_URL: postgres://tallyard@database/tallyard
  PGPASSWORD: ${DATABASE_PASSWORD:?put a random password in .env}
  TALLYARD_STORAGE_URL: s3://tallyard
  AWS_ENDPOINT: http://storage:3900
  AWS_ALLOW_HTTP: "true"
  TALLYARD_METRICS_LISTEN: 0.0.0.0:9090
  TALLYARD_LOG_FORMAT: json

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-tallyard: &tallyard
  <<: *service
  build: .
  # For mail, single sign-on and any other setting.
  env_file:
    - path: tallyard.env
      required: false
  init: true
  read_only: true
  tmpfs: [/tmp]
  volumes: [spool:/var/lib/tallyard]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  stop_grace_period: 30s
  deploy:
    replicas: 2
  depends_on:
    database:
      condition: service_healthy
    storage:
      condition: service_healthy

services:
  proxy:
    <<: *service
    image: caddy:2
    environment:
      TALLYARD_DOMAIN: ${TALLYARD_DOMAIN:?put the host name in .env}
    ports: ["80:80", "443:443"]
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    networks: [front]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2019/config/"]
      interval: 10s
    depends_on:
      web:
        condition: service_healthy

  web:
    <<: *tallyard
    command: [serve, --no-worker]
    environment:
      <<: *settings
      TALLYARD_PROGRAM_SLOTS: 0
      TALLYARD_TRUSTED_PROXY: &front 172.28.80.0/24
    networks: [front, back]

  worker:
    <<: *tallyard
    command: [worker]
    environment: *settings
    networks: [back]
    healthcheck:
      test: [CMD, tallyard, probe, "http://127.0.0.1:9090/readyz"]

  database:
    <<: *service
    image: postgres:17
    # Each process may take 16 connections.
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: tallyard
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?put a random password in .env}
    volumes: [database:/var/lib/postgresql/data]
    shm_size: 256m
    networks: [back]
    healthcheck:
      # Over TCP, since the image first starts a temporary server on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tallyard]
      interval: 5s
      start_period: 1m

  storage:
    <<: *service
    build: deploy/storage
    environment: *storage-key
    volumes: [files:/data]
    cap_drop: [ALL]
    networks: [back]

networks:
  front:
    ipam:
      config:
        - subnet: *front
  back:
    internal: true

volumes:
  certificates:
  database:
  files:
  spool:
