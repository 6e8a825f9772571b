-- Times are microseconds since 1970, in UTC. Flags are 0 or 1.

-- The tenant's shared space has an empty owner.
CREATE TABLE spaces (
    space    {serial},
    tenant   {name} NOT NULL,
    owner    {name} NOT NULL,
    epoch    BIGINT NOT NULL,
    change   BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    UNIQUE (tenant, owner)
);

-- `document` is the memory; the other columns repeat what it is looked up by.
-- A memory with no project has an empty one, so that the unique index covers it.
CREATE TABLE memories (
    space    BIGINT NOT NULL,
    seq      BIGINT NOT NULL,
    id       {name} NOT NULL,
    status   {name} NOT NULL,
    kind     {name} NOT NULL,
    source   {name} NOT NULL,
    project  {name} NOT NULL,
    slot     {name},
    path     {name},
    digest   {bytes} NOT NULL,
    pinned   BIGINT NOT NULL,
    updated  BIGINT NOT NULL,
    expires  BIGINT,
    bytes    BIGINT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (space, seq)
);
CREATE UNIQUE INDEX memories_by_id ON memories (space, id);
CREATE UNIQUE INDEX memories_by_slot ON memories (space, project, slot)
    WHERE status = 'active' AND slot IS NOT NULL;
CREATE INDEX memories_by_path ON memories (space, path) WHERE path IS NOT NULL;
CREATE UNIQUE INDEX memories_live_files ON memories (space, path)
    WHERE path IS NOT NULL AND status <> 'archived';
CREATE INDEX memories_by_digest ON memories (space, digest);
CREATE INDEX memories_outline
    ON memories (space, project, seq, kind, source, slot, pinned, updated, expires, status)
    WHERE status = 'active' AND (pinned = 1 OR kind IN ('profile', 'rule', 'fact', 'procedure'));

-- Every version but the current one.
CREATE TABLE versions (
    space    BIGINT NOT NULL,
    seq      BIGINT NOT NULL,
    version  BIGINT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (space, seq, version)
);

-- Apart from the memories, so that a read can record itself without the space's lock.
CREATE TABLE usage (
    space     BIGINT NOT NULL,
    seq       BIGINT NOT NULL,
    last_used BIGINT NOT NULL,
    uses      BIGINT NOT NULL,
    PRIMARY KEY (space, seq)
) {clustered};

-- What search needs to know of a memory. A card with no data is a tombstone.
CREATE TABLE cards (
    space  BIGINT NOT NULL,
    seq    BIGINT NOT NULL,
    change BIGINT NOT NULL,
    data   {bytes},
    PRIMARY KEY (space, seq)
) {clustered};
CREATE INDEX cards_by_change ON cards (space, change);

-- The token vectors of each passage, by the model that its card names. A search reads only a few.
CREATE TABLE vectors (
    space  BIGINT NOT NULL,
    seq    BIGINT NOT NULL,
    digest BIGINT NOT NULL,
    data   {bytes} NOT NULL,
    PRIMARY KEY (space, seq, digest)
);

-- A closed item stays, so that the same question is not asked twice.
CREATE TABLE reviews (
    space   BIGINT NOT NULL,
    id      {name} NOT NULL,
    reason  {name} NOT NULL,
    seq     BIGINT NOT NULL,
    other   BIGINT,
    note    TEXT,
    open    BIGINT NOT NULL,
    created BIGINT NOT NULL,
    PRIMARY KEY (space, id)
);
CREATE INDEX reviews_by_seq ON reviews (space, seq);
CREATE INDEX reviews_by_other ON reviews (space, other);

-- The marks by which a project is recognised.
CREATE TABLE aliases (
    space   BIGINT NOT NULL,
    alias   {name} NOT NULL,
    project {name} NOT NULL,
    PRIMARY KEY (space, alias)
) {clustered};

-- Who changed what. It holds ids and never content.
CREATE TABLE log (
    space   BIGINT NOT NULL,
    change  BIGINT NOT NULL,
    subject {name} NOT NULL,
    action  {name} NOT NULL,
    actor   {name} NOT NULL,
    at      BIGINT NOT NULL,
    PRIMARY KEY (space, change, subject, action)
) {clustered};
