-- The counters leave `spaces`, so that a space's transaction writes only rows that are keyed by the
-- space. A process of release 0.1.0 that is still running then fails at its next transaction.
-- `memories` and `bytes` are what counts towards the quota.
CREATE TABLE counters (
    space    BIGINT NOT NULL PRIMARY KEY,
    epoch    BIGINT NOT NULL,
    change   BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    memories BIGINT NOT NULL,
    bytes    BIGINT NOT NULL
);
INSERT INTO counters
SELECT s.space, s.epoch, s.change, s.last_seq,
    (SELECT COUNT(*) FROM memories m WHERE m.space = s.space AND m.status <> 'archived'),
    (SELECT COALESCE(SUM(m.bytes), 0) FROM memories m WHERE m.space = s.space AND m.status <> 'archived')
    + (SELECT COALESCE(SUM(OCTET_LENGTH(t.document)), 0) FROM tasks t WHERE t.space = s.space AND t.open = 1)
FROM spaces s;
ALTER TABLE spaces DROP COLUMN epoch;
ALTER TABLE spaces DROP COLUMN change;
ALTER TABLE spaces DROP COLUMN last_seq;

-- How memories relate, by id. A link to a memory that was merged into another outlives that
-- memory, because backups still hold it under its own id.
CREATE TABLE links (
    space  BIGINT NOT NULL,
    source {name} NOT NULL,
    kind   {name} NOT NULL,
    target {name} NOT NULL,
    PRIMARY KEY (space, source, kind, target)
) {clustered};
CREATE INDEX links_by_target ON links (space, target);
INSERT INTO links SELECT space, id, 'duplicates', heir FROM absorbed;
DROP TABLE absorbed;

-- The new columns repeat what is in the documents, and are filled as those are converted.
ALTER TABLE memories ADD COLUMN authority {name} NOT NULL DEFAULT '';
ALTER TABLE memories ADD COLUMN has_reason BIGINT NOT NULL DEFAULT 0;
DROP INDEX memories_outline;
CREATE INDEX memories_outline
    ON memories (space, project, seq, kind, authority, source, pinned, updated, expires, status)
    WHERE status = 'active' AND (pinned = 1 OR kind IN ('profile', 'rule', 'fact', 'procedure'));

ALTER TABLE versions ADD COLUMN revision {name};
ALTER TABLE versions ADD COLUMN status {name};
ALTER TABLE versions ADD COLUMN digest {bytes};
ALTER TABLE versions ADD COLUMN valid_from BIGINT;
CREATE UNIQUE INDEX versions_by_revision ON versions (space, seq, revision);
CREATE INDEX versions_by_digest ON versions (space, seq, digest, valid_from);

-- For a conflict, the revision that lost.
ALTER TABLE reviews ADD COLUMN revision {name};

-- The change up to which upkeep has compared memories with their neighbours.
ALTER TABLE upkeep ADD COLUMN compared BIGINT NOT NULL DEFAULT 0;
