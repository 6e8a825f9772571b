-- Who is signed in to the console. `digest` is the SHA-256 of the secret in the browser's cookie.
CREATE TABLE sessions (
    digest   {bytes} NOT NULL PRIMARY KEY,
    tenant   {name} NOT NULL,
    owner    {name} NOT NULL,
    expires  BIGINT NOT NULL,
    document TEXT NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires);

-- The claims in use that changed last, for the console's first page.
CREATE INDEX memories_latest ON memories (space, kind, updated, seq)
    WHERE status = 'active' AND kind NOT IN ('episode', 'summary', 'file', 'record');
