-- Each row's `body` is its model type as JSON. The other columns are derived from it, so they
-- cannot disagree with it, and exist for the indexes.

CREATE TABLE repos (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE agents (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE pools (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE policies (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE roots (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE pauses (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

CREATE TABLE requirements (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL AS (body ->> 'key') STORED,
    mode TEXT NOT NULL AS (body ->> 'mode') STORED,
    status TEXT NOT NULL AS (body ->> 'status') STORED,
    stage TEXT AS (body ->> 'stage') STORED,
    health TEXT NOT NULL AS (body ->> '$.standing.health') STORED,
    priority INTEGER NOT NULL AS (body ->> 'priority') STORED,
    lane TEXT NOT NULL AS (CASE
        WHEN status IN ('completed', 'cancelled') THEN 'closed'
        WHEN status = 'ready' THEN 'release'
        WHEN stage = 'pending_acceptance' THEN 'backlog'
        WHEN stage IN ('analyzing', 'analysis_completed') THEN 'design'
        ELSE 'development'
    END) STORED,
    archived INTEGER NOT NULL AS (body ->> 'archived') STORED,
    labels TEXT NOT NULL AS (body ->> 'labels') STORED,
    due TEXT AS (body ->> 'due') STORED,
    words TEXT NOT NULL AS (key || ' ' || (body ->> 'title') || ' ' || (body ->> 'description')) STORED,
    waits INTEGER NOT NULL AS (json_array_length(body, '$.waiting_for') > 0) STORED,
    updated REAL NOT NULL AS (unixepoch(body ->> '$.standing.updated_at', 'subsec')) STORED,
    body TEXT NOT NULL
) STRICT;
-- Keys name folders, and letter case does not tell folders apart on macOS.
CREATE UNIQUE INDEX requirements_key ON requirements (key COLLATE NOCASE);
CREATE INDEX requirements_waiting ON requirements (id) WHERE waits;
CREATE INDEX requirements_lane ON requirements (lane, archived);
CREATE INDEX requirements_stuck ON requirements (updated) WHERE health IN ('blocked', 'failed');

CREATE TABLE requirement_repos (
    requirement INTEGER NOT NULL REFERENCES requirements ON DELETE CASCADE,
    repo TEXT NOT NULL,
    PRIMARY KEY (requirement, repo)
) STRICT, WITHOUT ROWID;
CREATE INDEX requirement_repos_repo ON requirement_repos (repo);

CREATE TABLE releases (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL AS (body ->> 'key') STORED,
    mode TEXT NOT NULL AS (body ->> 'mode') STORED,
    status TEXT NOT NULL AS (body ->> 'status') STORED,
    stage TEXT AS (body ->> 'stage') STORED,
    health TEXT NOT NULL AS (body ->> '$.standing.health') STORED,
    priority INTEGER NOT NULL AS (body ->> 'priority') STORED,
    queue TEXT NOT NULL AS (body ->> 'queue') STORED,
    updated REAL NOT NULL AS (unixepoch(body ->> '$.standing.updated_at', 'subsec')) STORED,
    body TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX releases_key ON releases (key COLLATE NOCASE);
CREATE INDEX releases_status ON releases (status);
CREATE INDEX releases_queued ON releases (id) WHERE queue != 'out';

CREATE TABLE release_members (
    release INTEGER NOT NULL REFERENCES releases,
    requirement INTEGER NOT NULL REFERENCES requirements,
    PRIMARY KEY (release, requirement)
) STRICT, WITHOUT ROWID;
CREATE INDEX release_members_requirement ON release_members (requirement);

-- `owner` is `requirement:KEY`, `release:KEY` or `chat:ID`.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL AS ((body ->> '$.owner.kind') || ':' || (body ->> '$.owner.key')) STORED,
    kind TEXT NOT NULL AS (body ->> 'kind') STORED,
    role TEXT NOT NULL AS (body ->> 'role') STORED,
    status TEXT NOT NULL AS (body ->> 'status') STORED,
    priority INTEGER NOT NULL AS (body ->> 'priority') STORED,
    held INTEGER NOT NULL AS (body ->> 'held') STORED,
    not_before REAL AS (unixepoch(body ->> 'not_before', 'subsec')) STORED,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX jobs_owner ON jobs (owner);
CREATE INDEX jobs_queue ON jobs (status, role, priority);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    job INTEGER NOT NULL AS (body ->> 'job') STORED REFERENCES jobs,
    owner TEXT NOT NULL AS ((body ->> '$.owner.kind') || ':' || (body ->> '$.owner.key')) STORED,
    agent TEXT NOT NULL AS (body ->> 'agent') STORED,
    started REAL NOT NULL AS (unixepoch(body ->> 'started_at', 'subsec')) STORED,
    finished REAL AS (unixepoch(body ->> 'finished_at', 'subsec')) STORED,
    input_tokens REAL NOT NULL AS (body ->> '$.usage.input_tokens') STORED,
    output_tokens REAL NOT NULL AS (body ->> '$.usage.output_tokens') STORED,
    cost REAL AS (body ->> '$.usage.cost_usd') STORED,
    status TEXT NOT NULL AS (body ->> 'status') STORED,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX runs_job ON runs (job);
CREATE INDEX runs_owner ON runs (owner);
CREATE INDEX runs_started ON runs (started);

CREATE TABLE run_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL AS (body ->> 'run') STORED REFERENCES runs,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX run_events_run ON run_events (run);

CREATE TABLE approvals (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL AS ((body ->> '$.owner.kind') || ':' || (body ->> '$.owner.key')) STORED,
    kind TEXT NOT NULL AS (body ->> '$.subject.type') STORED,
    status TEXT NOT NULL AS (body ->> 'status') STORED,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX approvals_owner ON approvals (owner);
CREATE INDEX approvals_status ON approvals (status);

CREATE TABLE operations (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL AS ((body ->> '$.owner.kind') || ':' || (body ->> '$.owner.key')) STORED,
    status TEXT NOT NULL AS (body ->> 'status') STORED,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX operations_owner ON operations (owner);
CREATE INDEX operations_running ON operations (id) WHERE status = 'running';

CREATE TABLE artifacts (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL AS ((body ->> '$.owner.kind') || ':' || (body ->> '$.owner.key')) STORED,
    kind TEXT NOT NULL AS (body ->> 'kind') STORED,
    version INTEGER NOT NULL AS (body ->> 'version') STORED,
    body TEXT NOT NULL,
    UNIQUE (owner, kind, version)
) STRICT;

CREATE TABLE artifact_texts (id INTEGER PRIMARY KEY REFERENCES artifacts, text TEXT NOT NULL) STRICT;

CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    unclaimed_since INTEGER DEFAULT (unixepoch()),
    body TEXT NOT NULL
) STRICT;
CREATE INDEX attachments_unclaimed ON attachments (unclaimed_since) WHERE unclaimed_since NOT NULL;

-- `reading` is what agents are given: the file's text, or the image at a size that models take.
CREATE TABLE attachment_bytes (
    id INTEGER PRIMARY KEY REFERENCES attachments ON DELETE CASCADE,
    reading BLOB NOT NULL,
    content BLOB NOT NULL
) STRICT;

CREATE TABLE test_runs (
    id INTEGER PRIMARY KEY,
    release TEXT NOT NULL AS (body ->> 'release') STORED,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX test_runs_release ON test_runs (release);

CREATE TABLE bugs (
    id INTEGER PRIMARY KEY,
    test_run INTEGER NOT NULL AS (body ->> 'test_run') STORED REFERENCES test_runs,
    release TEXT NOT NULL AS (body ->> 'release') STORED,
    requirement TEXT NOT NULL AS (body ->> 'requirement') STORED,
    status TEXT NOT NULL AS (body ->> 'status') STORED,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX bugs_release ON bugs (release);
CREATE INDEX bugs_requirement ON bugs (requirement);

CREATE TABLE chats (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL AS (CAST(body ->> 'id' AS TEXT)) STORED,
    body TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX chats_key ON chats (key COLLATE NOCASE);

CREATE TABLE chat_messages (
    id INTEGER PRIMARY KEY REFERENCES jobs,
    chat INTEGER NOT NULL AS (body ->> 'chat') STORED REFERENCES chats,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX chat_messages_chat ON chat_messages (chat);

CREATE TABLE notifications (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL AS (body ->> '$.notice.kind') STORED,
    repeated REAL NOT NULL AS (unixepoch(body ->> 'repeated_at', 'subsec')) STORED,
    pending TEXT NOT NULL AS (body ->> 'pending') STORED,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX notifications_alerts ON notifications (repeated) WHERE kind = 'alert';
CREATE INDEX notifications_pending ON notifications (id) WHERE pending != '[]';

CREATE TABLE notification_settings (id INTEGER PRIMARY KEY CHECK (id = 1), body TEXT NOT NULL) STRICT;

-- The id is a client's cursor, so it is never used twice.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entity TEXT NOT NULL AS ((body ->> 'kind') || ':' || (body ->> 'key')) STORED,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX events_entity ON events (entity);

-- What each command that came with an idempotency key was answered.
CREATE TABLE receipts (
    key TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    created INTEGER NOT NULL DEFAULT (unixepoch()),
    body TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- How many requirements stand alike, so that the board and the dashboard count no rows.
-- A manual requirement's stage is ''.
CREATE TABLE tallies (
    archived INTEGER, lane TEXT, status TEXT, health TEXT, stage TEXT,
    count INTEGER NOT NULL,
    PRIMARY KEY (archived, lane, status, health, stage)
) STRICT, WITHOUT ROWID;
CREATE VIEW tally (archived, lane, status, health, stage, count) AS SELECT * FROM tallies;
CREATE TRIGGER tally INSTEAD OF INSERT ON tally BEGIN
    INSERT INTO tallies
    VALUES (new.archived, new.lane, new.status, new.health, coalesce(new.stage, ''), new.count)
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;
CREATE TRIGGER tally_insert AFTER INSERT ON requirements BEGIN
    INSERT INTO tally VALUES (new.archived, new.lane, new.status, new.health, new.stage, 1);
END;
CREATE TRIGGER tally_delete AFTER DELETE ON requirements BEGIN
    INSERT INTO tally VALUES (old.archived, old.lane, old.status, old.health, old.stage, -1);
END;
CREATE TRIGGER tally_update AFTER UPDATE ON requirements
WHEN (old.archived, old.status, old.health, old.stage) IS NOT (new.archived, new.status, new.health, new.stage)
BEGIN
    INSERT INTO tally VALUES (old.archived, old.lane, old.status, old.health, old.stage, -1),
                             (new.archived, new.lane, new.status, new.health, new.stage, 1);
END;

-- Paired devices. The body holds the hash of the token, never the token.
CREATE TABLE web_sessions (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

-- How the web listener was last started, and whether it is to be on.
CREATE TABLE web_listener (id INTEGER PRIMARY KEY CHECK (id = 1), body TEXT NOT NULL) STRICT;
