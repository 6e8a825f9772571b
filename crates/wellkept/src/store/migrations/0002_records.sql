-- Every erasure that this copy of the store has undergone, as ids and never content. It belongs to
-- the store and not to a space, because it must outlive the erasure of one.
CREATE TABLE erasures (
    id       {name} NOT NULL PRIMARY KEY,
    document TEXT NOT NULL,
    finished BIGINT NOT NULL
);

-- A proposal that was approved became a version of its heir. Backups still hold it under its own id.
CREATE TABLE absorbed (
    space BIGINT NOT NULL,
    heir  {name} NOT NULL,
    id    {name} NOT NULL,
    PRIMARY KEY (space, heir, id)
) {clustered};

-- How often something happened on a day, which is written YYYY-MM-DD.
CREATE TABLE tallies (
    space BIGINT NOT NULL,
    day   {name} NOT NULL,
    tally {name} NOT NULL,
    total BIGINT NOT NULL,
    PRIMARY KEY (space, day, tally)
) {clustered};
