-- Which replica is working on an issue. Only PostgreSQL has replicas.
CREATE TABLE leases (
    issue      TEXT PRIMARY KEY,
    replica    TEXT        NOT NULL,
    expires_at TIMESTAMPTZ NOT NULL
);

-- The last hour's writes to GitHub, for pacing.
CREATE TABLE writes (
    installation BIGINT NOT NULL,
    at           BIGINT NOT NULL
);
CREATE INDEX writes_recent ON writes (installation, at);

-- The failed attempts at delivery that GitHub has been asked to repeat.
CREATE TABLE redeliveries (
    attempt  BIGINT PRIMARY KEY,
    guid     TEXT   NOT NULL,
    asked_at BIGINT NOT NULL
);
CREATE INDEX redeliveries_guid ON redeliveries (guid);

-- The repositories that the dashboard offers, and the share of runs that their caps aim to cover.
CREATE TABLE repositories (
    name     TEXT PRIMARY KEY,
    coverage DOUBLE PRECISION NOT NULL
);
INSERT INTO repositories (name, coverage) SELECT DISTINCT repository, 0 FROM requests;

-- Written and emptied to learn whether a disk that was full has room again.
CREATE TABLE probes (padding TEXT NOT NULL);

CREATE INDEX deliveries_failed ON deliveries (id) WHERE state = 'failed';
CREATE INDEX deliveries_finished ON deliveries (finished_at) WHERE finished_at IS NOT NULL;

-- Whether any attempt at the delivery started a run or recorded the end of one.
ALTER TABLE deliveries ADD COLUMN acted BOOLEAN NOT NULL DEFAULT FALSE;
