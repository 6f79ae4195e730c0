# Packages the archive that `mvn package` has built. See docs/installing.md.
FROM eclipse-temurin:21-jre

COPY dist/target/braid-*.tar.gz /tmp/braid.tar.gz
RUN mkdir /opt/braid \
    && tar -xzf /tmp/braid.tar.gz -C /opt/braid --strip-components=1 \
    && rm /tmp/braid.tar.gz \
    && ln -s /opt/braid/bin/braid /usr/local/bin/braid \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/braid braid \
    && install -d -o braid -g braid -m 0700 /var/lib/braid \
    && install -d -o braid -g braid /var/cache/braid

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /var/lib/braid
ENV XDG_CACHE_HOME=/var/cache BRAID_DATA_DIR=/var/lib/braid/data BRAID_BIND=0.0.0.0
RUN braid --share-classes

VOLUME /var/lib/braid
# AMQP, NSQ (TCP, HTTP, lookup), Redis, RocketMQ and the console; then the ports for TLS.
EXPOSE 5672 4150 4151 4161 6379 9876 8081 15672 5671 4152 4162 6380 15671
ENTRYPOINT ["braid"]
CMD ["serve"]
