-- When the automatic upkeep last began, and when each project was in use. It holds no content.
CREATE TABLE upkeep (
    space  BIGINT NOT NULL PRIMARY KEY,
    ran    BIGINT NOT NULL,
    habits TEXT NOT NULL
);
