
-- `digest` is the SHA-256 of the secret. A revoked token stays, because the log names it.
CREATE TABLE tokens (
    digest   {bytes} NOT NULL PRIMARY KEY,
    id       {name} NOT NULL UNIQUE,
    tenant   {name} NOT NULL,
    document TEXT NOT NULL
);
CREATE INDEX tokens_by_tenant ON tokens (tenant);

CREATE TABLE policies (
    tenant   {name} NOT NULL PRIMARY KEY,
    document TEXT NOT NULL
);

-- The writes that were made under an idempotency key. `reply` is missing until the write has been
-- answered, and for good once it is `withdrawn`, which any erasure in the space does.
CREATE TABLE requests (
    space     BIGINT NOT NULL,
    name      {bytes} NOT NULL,
    digest    {bytes} NOT NULL,
    attempt   BIGINT NOT NULL,
    at        BIGINT NOT NULL,
    withdrawn BIGINT NOT NULL,
    reply     TEXT,
    PRIMARY KEY (space, name)
);
CREATE INDEX requests_by_time ON requests (space, at);
