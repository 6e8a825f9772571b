-- What hooks and capture need to know for a while, as ids and hashes and never as text.
CREATE TABLE marks (
    space        BIGINT NOT NULL,
    kind         {name} NOT NULL,
    conversation {name} NOT NULL,
    mark         {name} NOT NULL,
    at           BIGINT NOT NULL,
    PRIMARY KEY (space, kind, conversation, mark)
) {clustered};
