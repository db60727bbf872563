# Garage's own image has no shell to make the bucket with.
FROM alpine:3.22
COPY --from=dxflrs/garage:v2.2.0 /garage /usr/local/bin/garage
COPY --chmod=644 garage.toml /etc/garage.toml
COPY --chmod=644 start.sh /usr/local/bin/start.sh
RUN mkdir -m 700 /data && chown 10001:10001 /data
USER 10001:10001
HEALTHCHECK --interval=5s --start-period=1m \
    CMD test -e /data/ready && wget -q -O /dev/null http://127.0.0.1:3903/health
CMD ["sh", "/usr/local/bin/start.sh"]
