-- Times are Unix milliseconds.

CREATE TABLE deliveries (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    guid         TEXT   NOT NULL,
    event        TEXT   NOT NULL,
    installation BIGINT NOT NULL,
    repository   TEXT   NOT NULL,
    issue        BIGINT NOT NULL,
    url          TEXT   NOT NULL,
    subject      TEXT   NOT NULL, -- deliveries of one subject are worked on in order
    state        TEXT   NOT NULL DEFAULT 'queued',
    reason       TEXT   NOT NULL DEFAULT '',
    failures     BIGINT NOT NULL DEFAULT 0,
    received_at  BIGINT NOT NULL,
    due_at       BIGINT NOT NULL DEFAULT 0,
    finished_at  BIGINT,
    slim         TEXT   NOT NULL  -- the event as JSON, emptied once it cannot be needed
);
CREATE INDEX deliveries_unfinished ON deliveries (subject, id) WHERE finished_at IS NULL;

CREATE TABLE requests (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    repository_id BIGINT  NOT NULL,
    issue         BIGINT  NOT NULL,
    key           TEXT    NOT NULL,
    repository    TEXT    NOT NULL,
    request_id    TEXT    NOT NULL,
    counted       BOOLEAN NOT NULL,
    admitted_at   BIGINT  NOT NULL,
    budget_usd    DOUBLE PRECISION NOT NULL,
    run_id        BIGINT  NOT NULL,
    request       TEXT    NOT NULL, -- JSON; the columns above repeat what is searched by
    UNIQUE (repository_id, issue, key)
);
CREATE INDEX requests_admitted ON requests (repository_id, admitted_at);
CREATE INDEX requests_run ON requests (run_id) WHERE run_id <> 0;

CREATE TABLE notes (
    repository_id BIGINT NOT NULL,
    issue         BIGINT NOT NULL,
    notes         TEXT   NOT NULL, -- JSON
    PRIMARY KEY (repository_id, issue)
);
