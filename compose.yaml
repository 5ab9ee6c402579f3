# Untried: see docs/operations.md. `docker compose logs tracker` shows the first admin's link.
services:
  tracker:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 35s
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data"]
    environment:
      DATABASE_URL: postgres://tracker:${DATABASE_PASSWORD:?Choose one of letters and digits}@database/tracker
      PUBLIC_URL: ${PUBLIC_URL:-}
    depends_on:
      database: {condition: service_healthy}
  database:
    image: postgres:17
    restart: unless-stopped
    volumes: ["database:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: tracker
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "tracker"]
      interval: 3s
      retries: 20
volumes:
  data:
  database:
