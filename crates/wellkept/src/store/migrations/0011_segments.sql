-- The index of a large space. Each segment covers a range of cards as they once were. `stale` lists
-- those that had changed by the change `checked`; `size` counts passages.
CREATE TABLE segments (
    space     BIGINT NOT NULL,
    id        BIGINT NOT NULL,
    first_seq BIGINT NOT NULL,
    last_seq  BIGINT NOT NULL,
    size      BIGINT NOT NULL,
    checked   BIGINT NOT NULL,
    stale     TEXT NOT NULL,
    PRIMARY KEY (space, id)
);

-- A segment's pages are numbered upwards from its id.
CREATE TABLE pages (
    space BIGINT NOT NULL,
    page  BIGINT NOT NULL,
    data  {bytes} NOT NULL,
    PRIMARY KEY (space, page)
);

-- How many memories there are of each sort, so that nothing has to count them.
CREATE TABLE totals (
    space         BIGINT NOT NULL,
    project       {name} NOT NULL,
    status        {name} NOT NULL,
    kind          {name} NOT NULL,
    authority     {name} NOT NULL,
    source        {name} NOT NULL,
    pinned        BIGINT NOT NULL,
    is_correction BIGINT NOT NULL,
    total         BIGINT NOT NULL,
    PRIMARY KEY (space, project, status, kind, authority, source, pinned, is_correction)
) {clustered};
INSERT INTO totals
SELECT space, project, status, kind, authority, source, pinned, is_correction, COUNT(*) FROM memories
GROUP BY space, project, status, kind, authority, source, pinned, is_correction;

-- A briefing reads the latest of each sort.
DROP INDEX memories_outline;
CREATE INDEX memories_outline
    ON memories (space, project, kind, authority, source, pinned, is_correction, updated, seq, expires, status)
    WHERE status = 'active' AND (pinned = 1 OR kind IN ('profile', 'rule', 'fact', 'procedure'));
CREATE INDEX memories_by_expiry ON memories (space, expires) WHERE status = 'active' AND expires IS NOT NULL;
