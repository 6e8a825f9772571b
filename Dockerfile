# Untested: this image has never been built or run. See docs/postgres.md.
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path crates/wellkept-cli --root /usr/local

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --home-dir /data wellkept
COPY --from=build /usr/local/bin/wellkept /usr/local/bin/
USER wellkept
# The volume keeps the settings, the model once it is downloaded, and the store if it is SQLite.
ENV WELLKEPT_HOME=/data/home HF_HOME=/data/models
VOLUME /data
EXPOSE 7471
ENTRYPOINT ["wellkept"]
CMD ["serve", "--listen", "0.0.0.0:7471"]
