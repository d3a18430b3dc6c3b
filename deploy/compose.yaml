# SITE=heldout.example.edu DATABASE_PASSWORD=... docker compose -f deploy/compose.yaml up -d
# The password goes into a URL, so make it of letters and digits: openssl rand -hex 24
name: heldout

x-heldout: &heldout
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    HELDOUT_DATABASE_URL: postgresql://heldout:${DATABASE_PASSWORD:?}@database/heldout
    HELDOUT_PUBLIC_URL: https://${SITE:?}
    HELDOUT_TRUSTED_PROXIES: "*" # the server publishes no port, so only the proxy reaches it

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: heldout
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=heldout]
      interval: 2s
      retries: 30

  server:
    <<: *heldout
    volumes: ["data:/data"]
    depends_on:
      database: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  # The server grades on every core already. Workers are for a host with cores to share out:
  # set HELDOUT_CORES above, and start with --scale worker=N.
  worker:
    <<: *heldout
    command: [worker]
    scale: 0
    depends_on:
      server: { condition: service_healthy }

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      SITE: ${SITE:?}
      UPSTREAM: server:8000
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

volumes:
  database:
  data:
  certificates:
