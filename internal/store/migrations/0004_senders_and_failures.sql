-- For a rule's runs_per_sender. Earlier rows keep the name in their JSON alone, and count for nobody.
ALTER TABLE requests ADD COLUMN requester TEXT NOT NULL DEFAULT '';

-- So that a refusal can name who was refused.
ALTER TABLE deliveries ADD COLUMN sender TEXT NOT NULL DEFAULT '';

-- Whether the request failed to start, and a person must act.
ALTER TABLE requests ADD COLUMN failed BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE requests SET failed = TRUE WHERE request LIKE '%"state":"failed"%"remedy":%' OR request LIKE '%"state":"unsure"%';
CREATE INDEX requests_failed ON requests (id) WHERE failed;
