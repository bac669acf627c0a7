-- For a rule's runs_per_sender. Earlier rows keep the name in their JSON alone, and count for nobody.
ALTER TABLE requests ADD COLUMN requester TEXT NOT NULL DEFAULT '';
