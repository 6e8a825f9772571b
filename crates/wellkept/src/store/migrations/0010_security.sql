-- A process remembers a space's number and key, and a transaction checks here that both still hold.
-- An empty `key_id` means that the space is not sealed.
ALTER TABLE counters ADD COLUMN tenant {name} NOT NULL DEFAULT '';
ALTER TABLE counters ADD COLUMN owner {name} NOT NULL DEFAULT '';
ALTER TABLE counters ADD COLUMN key_id {name} NOT NULL DEFAULT '';
UPDATE counters SET
    tenant = (SELECT tenant FROM spaces WHERE spaces.space = counters.space),
    owner = (SELECT owner FROM spaces WHERE spaces.space = counters.space);

-- The space whose transaction wrote the row, so that it lies on the same worker; or else 0.
ALTER TABLE erasures ADD COLUMN space BIGINT NOT NULL DEFAULT 0;
CREATE INDEX erasures_unfinished ON erasures (id) WHERE finished = 0;

ALTER TABLE tokens ADD COLUMN last_used BIGINT;

-- What holds for the whole store, such as the fingerprint of its master key.
CREATE TABLE properties (
    name  {name} NOT NULL PRIMARY KEY,
    value {name} NOT NULL
);

-- Each space's key, encrypted under the master key with the fingerprint `master`.
CREATE TABLE keys (
    id      {name} NOT NULL PRIMARY KEY,
    master  {name} NOT NULL,
    wrapped {bytes} NOT NULL
);

-- Who reached whose memory, was refused, or changed who may. It holds names and never content.
CREATE TABLE accesses (
    tenant  {name} NOT NULL,
    at      BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    action  {name} NOT NULL,
    actor   {name} NOT NULL,
    holder  {name},
    owner   {name},
    detail  TEXT,
    request {name},
    PRIMARY KEY (tenant, at, number)
) {clustered};
