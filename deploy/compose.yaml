# One Braid node, reached from this host only. Build the image first; see docs/installing.md.
name: braid

services:
  braid:
    image: ${BRAID_IMAGE:-braid}
    restart: unless-stopped
    environment:
      BRAID_DEFAULT_USER: ${BRAID_DEFAULT_USER:-admin}
      BRAID_DEFAULT_PASS: ${BRAID_DEFAULT_PASS:?set BRAID_DEFAULT_PASS to the first administrator's password}
      # Where NSQ's lookup and RocketMQ's name server send clients. For clients in other containers, make it braid.
      BRAID_ADVERTISE: ${BRAID_ADVERTISE:-127.0.0.1}
      JAVA_OPTS: -XX:MaxRAMPercentage=50
    ports:
      - 127.0.0.1:5672:5672 # AMQP
      - 127.0.0.1:4150:4150 # NSQ
      - 127.0.0.1:4151:4151 # NSQ's HTTP API
      - 127.0.0.1:4161:4161 # NSQ's lookup
      - 127.0.0.1:6379:6379 # Redis
      - 127.0.0.1:9876:9876 # RocketMQ
      - 127.0.0.1:8081:8081 # RocketMQ's gRPC
      - 127.0.0.1:15672:15672 # The console and the HTTP API
    volumes:
      - data:/var/lib/braid
    # Native libraries are unpacked there.
    tmpfs:
      - /tmp:exec,size=64m,mode=1777
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 1g
    ulimits:
      nofile: 65536
    stop_grace_period: 1m
    healthcheck:
      # The image need not have curl.
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/15672 &&
          printf 'GET /health/ready HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3 &&
          grep -q '^HTTP/1.1 200' <&3
      interval: 10s
      timeout: 5s
      start_period: 2m

volumes:
  data:
