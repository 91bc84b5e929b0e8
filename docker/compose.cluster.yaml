# Three nodes, Valkey and a proxy on http://localhost:8080:
# PAINTWAR_ADMIN_TOKEN=… VALKEY_PASSWORD=… docker compose -f docker/compose.cluster.yaml up
#
# A node's public URL has to reach it from clients and from the other nodes alike. Here that is one address,
# localhost:8080, because the nodes share the proxy's network. On separate machines, use the proxy's public name.
x-node: &node
  build: { context: .., dockerfile: docker/Dockerfile }
  network_mode: service:proxy
  depends_on:
    valkey: { condition: service_healthy }
  read_only: true
  restart: unless-stopped

x-settings: &settings
  PAINTWAR_ADMIN_TOKEN: ${PAINTWAR_ADMIN_TOKEN:?set it to at least 16 random characters}
  PAINTWAR_CLUSTER: redis://:${VALKEY_PASSWORD:?set it to random letters and digits}@valkey:6379
  PAINTWAR_TRUSTED_PROXIES: 127.0.0.1

services:
  node1:
    <<: *node
    environment: { <<: *settings, PAINTWAR_LISTEN: "127.0.0.1:7881", PAINTWAR_PUBLIC_URL: "ws://localhost:8080/node1" }
  node2:
    <<: *node
    environment: { <<: *settings, PAINTWAR_LISTEN: "127.0.0.1:7882", PAINTWAR_PUBLIC_URL: "ws://localhost:8080/node2" }
  node3:
    <<: *node
    environment: { <<: *settings, PAINTWAR_LISTEN: "127.0.0.1:7883", PAINTWAR_PUBLIC_URL: "ws://localhost:8080/node3" }

  proxy:
    image: nginx:stable-alpine
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    restart: unless-stopped

  valkey:
    image: valkey/valkey:8-alpine
    command: [valkey-server, --requirepass, "${VALKEY_PASSWORD}", --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD}
    healthcheck:
      test: valkey-cli ping | grep -q PONG
      interval: 2s
    volumes: ["valkey:/data"]
    restart: unless-stopped

volumes:
  valkey:
