
-- `document` is the whole task. `summary` is what a list shows of it, so that a briefing need not
-- read a long one. `slot` is the name as it is compared.
CREATE TABLE tasks (
    space    BIGINT NOT NULL,
    id       {name} NOT NULL,
    project  {name} NOT NULL,
    slot     {name} NOT NULL,
    open     BIGINT NOT NULL,
    updated  BIGINT NOT NULL,
    change   BIGINT NOT NULL,
    summary  TEXT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (space, id)
);
CREATE UNIQUE INDEX tasks_by_name ON tasks (space, project, slot) WHERE open = 1;
