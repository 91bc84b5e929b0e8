# Three nodes, Valkey and a proxy on http://paintwar.localhost:8080:
# PAINTWAR_ADMIN_TOKEN=… VALKEY_PASSWORD=… docker compose -f docker/compose.cluster.yaml up
#
# A node's public URL has to reach it from clients and from the other nodes alike. Browsers and curl take any
# *.localhost name for this machine, and inside the network it is the proxy's alias. On separate machines, use the
# proxy's public name. Each container has an address of its own that it keeps, so any one can be restarted.
x-node: &node
  build: { context: .., dockerfile: docker/Dockerfile }
  depends_on:
    valkey: { condition: service_healthy }
  read_only: true
  restart: unless-stopped

x-settings: &settings
  PAINTWAR_ADMIN_TOKEN: ${PAINTWAR_ADMIN_TOKEN:?set it to at least 16 random characters}
  PAINTWAR_CLUSTER: redis://:${VALKEY_PASSWORD:?set it to random letters and digits}@valkey:6379
  PAINTWAR_TRUSTED_PROXIES: 172.28.78.10
  PAINTWAR_UNLIMITED_ADDRESSES: 127.0.0.1,172.28.78.11,172.28.78.12,172.28.78.13

services:
  node1:
    <<: *node
    environment: { <<: *settings, PAINTWAR_PUBLIC_URL: "ws://paintwar.localhost:8080/node1" }
    networks: { default: { ipv4_address: 172.28.78.11 } }
  node2:
    <<: *node
    environment: { <<: *settings, PAINTWAR_PUBLIC_URL: "ws://paintwar.localhost:8080/node2" }
    networks: { default: { ipv4_address: 172.28.78.12 } }
  node3:
    <<: *node
    environment: { <<: *settings, PAINTWAR_PUBLIC_URL: "ws://paintwar.localhost:8080/node3" }
    networks: { default: { ipv4_address: 172.28.78.13 } }

  proxy:
    image: nginx:stable-alpine
    networks: { default: { ipv4_address: 172.28.78.10, aliases: [paintwar.localhost] } }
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

networks:
  default:
    ipam: { config: [{ subnet: 172.28.78.0/24, ip_range: 172.28.78.128/25 }] }

volumes:
  valkey:
