FROM rust:1.95-slim-trixie AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked --package tallyard \
    && cp target/release/tallyard /usr/local/bin/tallyard

FROM debian:trixie-slim
# bubblewrap confines organizers' scoring programs, and /opt/runtime has what most of them import.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY deploy/runtime-requirements.txt /opt/
RUN python3 -m venv /opt/runtime \
    && /opt/runtime/bin/pip install --no-cache-dir --only-binary :all: --requirement /opt/runtime-requirements.txt
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin tallyard \
    && install --directory --owner tallyard --group tallyard --mode 700 /var/lib/tallyard
COPY --from=build /usr/local/bin/tallyard /usr/local/bin/tallyard

USER 10001:10001
ENV TALLYARD_DATA=/var/lib/tallyard \
    TALLYARD_LISTEN=0.0.0.0:8080 \
    TALLYARD_RUNTIME=default=/opt/runtime
VOLUME /var/lib/tallyard
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=6s --start-period=30s CMD ["tallyard", "probe"]
ENTRYPOINT ["tallyard"]
CMD ["serve"]
