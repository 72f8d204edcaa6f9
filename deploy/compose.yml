# Copy env.example to .env beside this file, fill it in, then: docker compose up --build --detach
name: counterproof

x-counterproof: &counterproof
  build: ..
  env_file: .env
  environment:
    COUNTERPROOF_DATABASE_URL: postgres://counterproof:${POSTGRES_PASSWORD:?set it in .env}@database/counterproof
  depends_on:
    database: { condition: service_healthy }
  restart: unless-stopped
  # Longer than a drain.
  stop_grace_period: 40s

services:
  server:
    <<: *counterproof
    command: [serve, --host, 0.0.0.0, --port, "3000", --jobs, "0"]
    # For a proxy on this machine that speaks HTTPS.
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 30s

  worker:
    <<: *counterproof
    command: [worker]
    deploy: { replicas: 2 }

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: counterproof
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, counterproof]
      interval: 5s
    restart: unless-stopped

volumes:
  database:
