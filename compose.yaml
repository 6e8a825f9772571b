# Untested: this file has never been run. See docs/postgres.md.
#
#   export POSTGRES_PASSWORD=$(openssl rand -hex 16)
#   docker compose up --detach
#   docker compose exec wellkept wellkept token create --role admin
services:
  wellkept:
    build: .
    environment:
      WELLKEPT_DATABASE: postgres://wellkept:${POSTGRES_PASSWORD:?}@database/wellkept
      WELLKEPT_HOSTS: wellkept
    ports: ["127.0.0.1:7471:7471"]
    volumes: ["wellkept:/data"]
    depends_on:
      database: { condition: service_healthy }
    restart: unless-stopped

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: wellkept
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "wellkept"]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  wellkept:
  database:
