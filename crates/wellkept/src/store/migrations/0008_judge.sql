-- The claims in use that the judge has yet to compare with their neighbours, each with the change
-- that gave it its text.
CREATE TABLE unjudged (
    space  BIGINT NOT NULL,
    seq    BIGINT NOT NULL,
    change BIGINT NOT NULL,
    PRIMARY KEY (space, seq)
) {clustered};
INSERT INTO unjudged SELECT space, seq, 0 FROM memories
WHERE status = 'active' AND kind IN ('profile', 'rule', 'fact', 'procedure');
ALTER TABLE upkeep DROP COLUMN compared;

-- A row that names a judge is its verdict on a pair, and asks nothing of a person.
ALTER TABLE reviews ADD COLUMN judge {name};
CREATE INDEX reviews_waiting ON reviews (space, seq) WHERE open = 1 AND judge IS NULL;

ALTER TABLE memories ADD COLUMN is_correction BIGINT NOT NULL DEFAULT 0;
UPDATE memories SET is_correction = 1 WHERE document LIKE '%"trigger":"corrected"%';
DROP INDEX memories_outline;
CREATE INDEX memories_outline
    ON memories (space, project, seq, kind, authority, source, pinned, is_correction, updated, expires, status)
    WHERE status = 'active' AND (pinned = 1 OR kind IN ('profile', 'rule', 'fact', 'procedure'));

-- These held a hash of an instruction, and now hold its words.
DELETE FROM marks WHERE kind = 'heard';
