-- More of what requests are searched by. A quote in a person's text is escaped, so LIKE finds only the state.
ALTER TABLE requests ADD COLUMN installation BIGINT NOT NULL DEFAULT 0;
ALTER TABLE requests ADD COLUMN run_attempt BIGINT NOT NULL DEFAULT 0;
ALTER TABLE requests ADD COLUMN live BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE requests SET live = TRUE
WHERE request LIKE '%"state":"waiting"%' OR request LIKE '%"state":"sending"%' OR request LIKE '%"state":"started"%';
UPDATE requests SET installation = known.installation
FROM (SELECT repository, max(installation) AS installation FROM deliveries GROUP BY repository) AS known
WHERE known.repository = requests.repository;
CREATE INDEX requests_live ON requests (repository_id) WHERE live;

-- The issues that the periodic pass looks at.
CREATE TABLE watches (
    repository_id BIGINT NOT NULL,
    issue         BIGINT NOT NULL,
    due_at        BIGINT NOT NULL DEFAULT 0,
    failures      BIGINT NOT NULL DEFAULT 0,
    wakes         BIGINT NOT NULL DEFAULT 0, -- calls to look at once, since the last look began
    PRIMARY KEY (repository_id, issue)
);
CREATE INDEX watches_due ON watches (due_at);
INSERT INTO watches (repository_id, issue) SELECT DISTINCT repository_id, issue FROM requests WHERE live;

-- Each issue's latest stop. It is apart from the notes because it is written without holding the issue.
CREATE TABLE stops (
    repository_id BIGINT NOT NULL,
    issue         BIGINT NOT NULL,
    asked_at      BIGINT NOT NULL,
    comment       BIGINT NOT NULL,
    stop          TEXT   NOT NULL, -- JSON
    PRIMARY KEY (repository_id, issue)
);
