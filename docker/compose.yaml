# One node: PAINTWAR_ADMIN_TOKEN=… docker compose -f docker/compose.yaml up
services:
  paintwar:
    build: { context: .., dockerfile: docker/Dockerfile }
    environment:
      PAINTWAR_ADMIN_TOKEN: ${PAINTWAR_ADMIN_TOKEN:?set it to at least 16 random characters}
    ports: ["127.0.0.1:7878:7878"]
    volumes: ["data:/data"]
    read_only: true
    restart: unless-stopped
    # Lets running matches finish: drain_seconds, and time to stop.
    stop_signal: SIGTERM
    stop_grace_period: 190s

volumes:
  data:
