-- While a space is synced, its transactions note in `replicas` what they change.
ALTER TABLE counters ADD COLUMN is_synced BIGINT NOT NULL DEFAULT 0;

-- The folder, and this machine's name in it.
CREATE TABLE sync (
    space    BIGINT NOT NULL PRIMARY KEY,
    document TEXT NOT NULL
);

-- The files in that folder that this store has written, or has taken in whole.
CREATE TABLE sync_files (
    space BIGINT NOT NULL,
    name  {name} NOT NULL,
    stamp {name} NOT NULL,
    PRIMARY KEY (space, name)
) {clustered};

-- How each thing stands to its copies on other machines. A row outlives what was erased, and so
-- keeps it from coming back. `seen` is a version vector.
CREATE TABLE replicas (
    space BIGINT NOT NULL,
    topic {name} NOT NULL,
    id    {name} NOT NULL,
    part  {name} NOT NULL,
    state BIGINT NOT NULL,
    seen  TEXT NOT NULL,
    PRIMARY KEY (space, topic, id, part)
) {clustered};
CREATE INDEX replicas_unsent ON replicas (space, state, topic, id, part) WHERE state > 0;

-- What a person has accepted from a repository's `.wellkept` folder, as hashes. An empty `digest`
-- stands for the repository itself.
CREATE TABLE trusted (
    space      BIGINT NOT NULL,
    repository {name} NOT NULL,
    digest     {name} NOT NULL,
    PRIMARY KEY (space, repository, digest)
) {clustered};

-- The memory that each passage of an imported note became, so that an edit of the note finds it.
-- `note` and `passage` are hashes.
CREATE TABLE passages (
    space   BIGINT NOT NULL,
    note    {name} NOT NULL,
    passage {name} NOT NULL,
    seq     BIGINT NOT NULL,
    is_gone BIGINT NOT NULL,
    PRIMARY KEY (space, note, passage)
) {clustered};
CREATE INDEX passages_by_seq ON passages (space, seq);
