PRAGMA foreign_keys = OFF;
BEGIN;
PRAGMA application_id = 1464554320;
PRAGMA user_version = 1;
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
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entity TEXT NOT NULL AS ((body ->> 'kind') || ':' || (body ->> 'key')) STORED,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX events_entity ON events (entity);
CREATE TABLE receipts (
    key TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    created INTEGER NOT NULL DEFAULT (unixepoch()),
    body TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE tallies (
    archived INTEGER, lane TEXT, status TEXT, health TEXT, stage TEXT,
    count INTEGER NOT NULL,
    PRIMARY KEY (archived, lane, status, health, stage)
) STRICT, WITHOUT ROWID;
CREATE VIEW tally (archived, lane, status, health, stage, count) AS SELECT * FROM tallies;
CREATE TABLE web_sessions (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
CREATE TABLE web_listener (id INTEGER PRIMARY KEY CHECK (id = 1), body TEXT NOT NULL) STRICT;
INSERT INTO repos VALUES ('app', '{"name":"app","url":"/nonexistent/app","kind":"git","checkout":true,"remote":"origin","base":"main","setup":null,"check":null,"test":"sh test.sh","copy":[],"copy_from":"/nonexistent/app","squash":false,"deliver":"merge","forge":null,"parallel_tests":1,"sandbox":true,"writable":[],"toolchain":{"PATH":"/nonexistent/bin"}}');
INSERT INTO agents VALUES ('scripted', '{"name":"scripted","provider":"command","roles":["analysis","coding","review","testing","coordinator"],"command":"/nonexistent/bin/scripted-agent /nonexistent/agent.sock","model":null,"sandbox":"workspace_write","network":false,"approval_policy":"on_request","test":null,"system_prompt":null,"fallback":null,"enabled":true}');
INSERT INTO pools VALUES ('analysis', '{"role":"analysis","agent":null,"parallelism":4,"max_workers":4,"launcher":null,"enabled":true}');
INSERT INTO pools VALUES ('coding', '{"role":"coding","agent":null,"parallelism":4,"max_workers":4,"launcher":null,"enabled":true}');
INSERT INTO pools VALUES ('review', '{"role":"review","agent":null,"parallelism":4,"max_workers":4,"launcher":null,"enabled":true}');
INSERT INTO pools VALUES ('testing', '{"role":"testing","agent":null,"parallelism":4,"max_workers":4,"launcher":null,"enabled":true}');
INSERT INTO pools VALUES ('coordinator', '{"role":"coordinator","agent":null,"parallelism":4,"max_workers":4,"launcher":null,"enabled":true}');
INSERT INTO policies VALUES ('default-analysis', '{"name":"default-analysis","kind":"analysis","max_rounds":3,"passes":1,"max_severity":"low"}');
INSERT INTO policies VALUES ('default-development', '{"name":"default-development","kind":"development","max_rounds":3,"passes":1,"max_severity":"low"}');
INSERT INTO pauses VALUES ('scripted', '{"agent":"scripted","until":"2999-01-01T00:00:00Z"}');
INSERT INTO requirements VALUES (1, '{"id":1,"key":"shipped","title":"Add shipped","description":"","criteria":[],"attachments":[{"id":1,"name":"sketch.txt","type":"text","bytes":8,"sha256":"ed8c9c9fbc8686f3dd080b479e285c011bac096fe2245ce055a51fcb03c2cc09"}],"priority":100,"labels":["money"],"due":null,"after":[],"waiting_for":[],"budget":{"tokens":null,"cost_usd":null},"mode":"ai_native","status":"completed","stage":"released","repos":[{"repo":"app","target":"main","branch":"feature/shipped","change":{"base":{"commit":"b1c467ba13de830ce0d1be7e03dbd51afe5772b2","tree":"584c51021fdf8e7cb8029b7f8c64c58963b67ea3"},"head":{"commit":"54b873439dac25bb47b17cfce7362c2890c08408","tree":"a41738c785d121408e366a97f2b1fbb08bf6ceea"}},"reviewed":"a41738c785d121408e366a97f2b1fbb08bf6ceea","pushed":"54b873439dac25bb47b17cfce7362c2890c08408","check":null,"baseline":{"commit":"b1c467ba13de830ce0d1be7e03dbd51afe5772b2","error":null,"result":{"command":"sh test.sh","verdict":"passed","exit_code":0,"counts":null,"failing":[],"all_named":false,"output":"all is well\n","duration_ms":44}}}],"worktrees":"absent","assigned":{"analysis_agent":null,"coding_agent":null,"review_agent":null,"testing_agent":null,"analysis_policy":null,"development_policy":null},"autopilot":true,"ship":true,"quick":false,"adopt":false,"goal":null,"finish_message":null,"paused":false,"archived":false,"release":"shipped","locked":false,"clarifications":[],"requested":[],"design":{"work":{"phase":"passed","feedback":null,"merging":null,"author":"scripted","session":{"agent":"scripted","id":"analysis-1"},"summary":null,"passes":1,"findings":null,"failed_reviews":{"used":0,"granted":0},"failed_checks":{"used":0,"granted":0}},"latest":{"requirement_design_id":1,"technical_design_id":2},"finals":{"requirement_design_id":1,"technical_design_id":2},"small":false,"plan":[]},"cycles":[{"number":1,"designs":{"requirement_design_id":1,"technical_design_id":2},"note":null,"plan":4,"steps":[{"plan":{"id":"s1","title":"Write shipped.txt","instructions":"","depends_on":[],"headings":[],"read_only":false},"from":{"app":"b1c467ba13de830ce0d1be7e03dbd51afe5772b2"},"track":null,"wanted":false,"skipped":null,"work":{"phase":"passed","feedback":null,"merging":null,"author":"scripted","session":{"agent":"scripted","id":"implement-1"},"summary":"Wrote shipped.txt.","passes":1,"findings":null,"failed_reviews":{"used":1,"granted":0},"failed_checks":{"used":0,"granted":0}}}],"closing":{"phase":"passed","feedback":null,"merging":null,"author":"scripted","session":{"agent":"scripted","id":"implement-1"},"summary":"Wrote shipped.txt.","passes":1,"findings":null,"failed_reviews":{"used":0,"granted":0},"failed_checks":{"used":0,"granted":0}}}],"runs":{"used":10,"granted":0},"runs_over_budget":0,"waivers":[],"leaks":[],"waived_leaks":[],"block":null,"later_blocks":[],"standing":{"health":"idle","approval":null,"job":null,"operation":null,"revision":47,"created_at":"2027-01-02T14:19:43.741019573Z","updated_at":"2027-01-02T14:19:50.800344672Z"}}');
INSERT INTO requirements VALUES (2, '{"id":2,"key":"tested","title":"Add tested","description":"","criteria":[],"attachments":[],"priority":100,"labels":[],"due":null,"after":[],"waiting_for":[],"budget":{"tokens":null,"cost_usd":null},"mode":"ai_native","status":"ready","stage":"pending_release","repos":[{"repo":"app","target":"main","branch":"feature/tested","change":{"base":{"commit":"04fe8fd8b67fae68eceeccb1aef619d7901ed439","tree":"a41738c785d121408e366a97f2b1fbb08bf6ceea"},"head":{"commit":"19acda53f746677cdd79a32a56567532ce897065","tree":"afdb475904b429ee782655d04ed372453cdb302d"}},"reviewed":"afdb475904b429ee782655d04ed372453cdb302d","pushed":"19acda53f746677cdd79a32a56567532ce897065","check":null,"baseline":{"commit":"04fe8fd8b67fae68eceeccb1aef619d7901ed439","error":null,"result":{"command":"sh test.sh","verdict":"passed","exit_code":0,"counts":null,"failing":[],"all_named":false,"output":"all is well\n","duration_ms":49}}}],"worktrees":"absent","assigned":{"analysis_agent":null,"coding_agent":null,"review_agent":null,"testing_agent":null,"analysis_policy":null,"development_policy":null},"autopilot":true,"ship":true,"quick":false,"adopt":false,"goal":null,"finish_message":null,"paused":false,"archived":false,"release":"tested","locked":false,"clarifications":[],"requested":[],"design":{"work":{"phase":"passed","feedback":null,"merging":null,"author":"scripted","session":{"agent":"scripted","id":"analysis-2"},"summary":null,"passes":1,"findings":null,"failed_reviews":{"used":0,"granted":0},"failed_checks":{"used":0,"granted":0}},"latest":{"requirement_design_id":14,"technical_design_id":15},"finals":{"requirement_design_id":14,"technical_design_id":15},"small":false,"plan":[]},"cycles":[{"number":1,"designs":{"requirement_design_id":14,"technical_design_id":15},"note":null,"plan":17,"steps":[{"plan":{"id":"s1","title":"Write tested.txt","instructions":"","depends_on":[],"headings":[],"read_only":false},"from":{"app":"04fe8fd8b67fae68eceeccb1aef619d7901ed439"},"track":null,"wanted":false,"skipped":null,"work":{"phase":"passed","feedback":null,"merging":null,"author":"scripted","session":{"agent":"scripted","id":"implement-2"},"summary":"Wrote tested.txt.","passes":1,"findings":null,"failed_reviews":{"used":0,"granted":0},"failed_checks":{"used":0,"granted":0}}}],"closing":{"phase":"passed","feedback":null,"merging":null,"author":"scripted","session":{"agent":"scripted","id":"implement-2"},"summary":null,"passes":1,"findings":null,"failed_reviews":{"used":0,"granted":0},"failed_checks":{"used":0,"granted":0}}}],"runs":{"used":6,"granted":0},"runs_over_budget":0,"waivers":[],"leaks":[],"waived_leaks":[],"block":null,"later_blocks":[],"standing":{"health":"waiting_user_input","approval":4,"job":null,"operation":null,"revision":28,"created_at":"2027-01-02T14:19:51.194823234Z","updated_at":"2027-01-02T14:19:54.191850519Z"}}');
INSERT INTO requirements VALUES (3, '{"id":3,"key":"manual","title":"By hand","description":"","criteria":[],"attachments":[],"priority":100,"labels":[],"due":null,"after":[],"waiting_for":[],"budget":{"tokens":null,"cost_usd":null},"mode":"manual","status":"active","stage":null,"repos":[{"repo":"app","target":"main","branch":"feature/manual","change":{"base":{"commit":"04fe8fd8b67fae68eceeccb1aef619d7901ed439","tree":"a41738c785d121408e366a97f2b1fbb08bf6ceea"},"head":{"commit":"04fe8fd8b67fae68eceeccb1aef619d7901ed439","tree":"a41738c785d121408e366a97f2b1fbb08bf6ceea"}},"reviewed":null,"pushed":null,"check":null,"baseline":null}],"worktrees":"ready","assigned":{"analysis_agent":null,"coding_agent":null,"review_agent":null,"testing_agent":null,"analysis_policy":null,"development_policy":null},"autopilot":false,"ship":false,"quick":false,"adopt":false,"goal":null,"finish_message":null,"paused":false,"archived":false,"release":null,"locked":false,"clarifications":[],"requested":[],"design":{"work":{"phase":"write","feedback":null,"merging":null,"author":null,"session":null,"summary":null,"passes":0,"findings":null,"failed_reviews":{"used":0,"granted":0},"failed_checks":{"used":0,"granted":0}},"latest":null,"finals":null,"small":false,"plan":[]},"cycles":[],"runs":{"used":0,"granted":0},"runs_over_budget":0,"waivers":[],"leaks":[],"waived_leaks":[],"block":null,"later_blocks":[],"standing":{"health":"idle","approval":null,"job":null,"operation":null,"revision":3,"created_at":"2027-01-02T14:19:54.483372308Z","updated_at":"2027-01-02T14:19:54.730435912Z"}}');
INSERT INTO requirements VALUES (4, '{"id":4,"key":"dropped","title":"Dropped","description":"","criteria":[],"attachments":[],"priority":100,"labels":[],"due":null,"after":[],"waiting_for":[],"budget":{"tokens":null,"cost_usd":null},"mode":"ai_native","status":"cancelled","stage":"pending_acceptance","repos":[{"repo":"app","target":"main","branch":null,"change":null,"reviewed":null,"pushed":null,"check":null,"baseline":null}],"worktrees":"absent","assigned":{"analysis_agent":null,"coding_agent":null,"review_agent":null,"testing_agent":null,"analysis_policy":null,"development_policy":null},"autopilot":true,"ship":false,"quick":false,"adopt":false,"goal":null,"finish_message":null,"paused":false,"archived":false,"release":null,"locked":false,"clarifications":[],"requested":[],"design":{"work":{"phase":"write","feedback":null,"merging":null,"author":null,"session":null,"summary":null,"passes":0,"findings":null,"failed_reviews":{"used":0,"granted":0},"failed_checks":{"used":0,"granted":0}},"latest":null,"finals":null,"small":false,"plan":[]},"cycles":[],"runs":{"used":0,"granted":0},"runs_over_budget":0,"waivers":[],"leaks":[],"waived_leaks":[],"block":null,"later_blocks":[],"standing":{"health":"idle","approval":null,"job":null,"operation":null,"revision":2,"created_at":"2027-01-02T14:19:54.855178653Z","updated_at":"2027-01-02T14:19:54.934210506Z"}}');
INSERT INTO requirements VALUES (5, '{"id":5,"key":"waiting","title":"Add waiting","description":"","criteria":[],"attachments":[],"priority":100,"labels":[],"due":null,"after":[],"waiting_for":[],"budget":{"tokens":null,"cost_usd":null},"mode":"ai_native","status":"active","stage":"analyzing","repos":[{"repo":"app","target":"main","branch":"feature/waiting","change":{"base":{"commit":"04fe8fd8b67fae68eceeccb1aef619d7901ed439","tree":"a41738c785d121408e366a97f2b1fbb08bf6ceea"},"head":{"commit":"04fe8fd8b67fae68eceeccb1aef619d7901ed439","tree":"a41738c785d121408e366a97f2b1fbb08bf6ceea"}},"reviewed":null,"pushed":null,"check":null,"baseline":{"commit":"04fe8fd8b67fae68eceeccb1aef619d7901ed439","error":null,"result":{"command":"sh test.sh","verdict":"passed","exit_code":0,"counts":null,"failing":[],"all_named":false,"output":"all is well\n","duration_ms":49}}}],"worktrees":"checked_out","assigned":{"analysis_agent":null,"coding_agent":null,"review_agent":null,"testing_agent":null,"analysis_policy":null,"development_policy":null},"autopilot":true,"ship":true,"quick":false,"adopt":false,"goal":null,"finish_message":null,"paused":false,"archived":false,"release":null,"locked":false,"clarifications":[],"requested":[],"design":{"work":{"phase":"write","feedback":null,"merging":null,"author":null,"session":null,"summary":null,"passes":0,"findings":null,"failed_reviews":{"used":0,"granted":0},"failed_checks":{"used":0,"granted":0}},"latest":null,"finals":null,"small":false,"plan":[]},"cycles":[],"runs":{"used":1,"granted":0},"runs_over_budget":0,"waivers":[],"leaks":[],"waived_leaks":[],"block":null,"later_blocks":[],"standing":{"health":"queued","approval":null,"job":21,"operation":null,"revision":7,"created_at":"2027-01-02T14:19:55.187872747Z","updated_at":"2027-01-02T14:19:55.792724798Z"}}');
INSERT INTO requirement_repos VALUES (1, 'app');
INSERT INTO requirement_repos VALUES (2, 'app');
INSERT INTO requirement_repos VALUES (3, 'app');
INSERT INTO requirement_repos VALUES (4, 'app');
INSERT INTO requirement_repos VALUES (5, 'app');
INSERT INTO releases VALUES (1, '{"id":1,"key":"shipped","title":"Add shipped","mode":"ai_native","status":"published","build":"integrated","stage":"released","members":["shipped"],"members_ready":true,"priority":100,"repos":[{"repo":"app","target":"main","branch":"release/shipped","integration":{"target":{"commit":"b1c467ba13de830ce0d1be7e03dbd51afe5772b2","tree":"584c51021fdf8e7cb8029b7f8c64c58963b67ea3"},"features":[{"requirement":"shipped","commit":"54b873439dac25bb47b17cfce7362c2890c08408"}],"release":{"commit":"6bab1c51f0f24afa17cbf4ecbfa7391508e7cf1c","tree":"a41738c785d121408e366a97f2b1fbb08bf6ceea"},"by_hand":false,"resolutions":[],"weakened":[],"inferred_test":null},"conflict":null,"reviewed":null,"judged":{},"command":null,"inference":"not_asked","untested":null,"waived_tests":[],"pushing":null,"published":"04fe8fd8b67fae68eceeccb1aef619d7901ed439","handover":null}],"autopilot":true,"goal":"ask","queue":"out","behind":null,"test":null,"agent":null,"test_run":2,"accepted":[{"requirement":"shipped","commit":"54b873439dac25bb47b17cfce7362c2890c08408"}],"review":{"phase":"review","feedback":null,"merging":null,"author":null,"session":null,"summary":null,"passes":0,"findings":null,"failed_reviews":{"used":0,"granted":0},"failed_checks":{"used":0,"granted":0}},"bug_rounds":{"used":1,"granted":0},"resolving":{"next":null,"session":null,"tries":[],"granted":0,"findings":null},"blamed":[],"culprits":[],"confirmation":{"test_run":2,"by":{"who":"cli","device":null,"address":null},"report":null,"awaits_merge":false},"message":null,"stale_reason":null,"waivers":[],"block":null,"standing":{"health":"idle","approval":null,"job":null,"operation":null,"revision":19,"created_at":"2027-01-02T14:19:46.66023001Z","updated_at":"2027-01-02T14:19:50.970930712Z"}}');
INSERT INTO releases VALUES (2, '{"id":2,"key":"tested","title":"Add tested","mode":"ai_native","status":"integrated","build":"integrated","stage":"pending_release","members":["tested"],"members_ready":true,"priority":100,"repos":[{"repo":"app","target":"main","branch":"release/tested","integration":{"target":{"commit":"04fe8fd8b67fae68eceeccb1aef619d7901ed439","tree":"a41738c785d121408e366a97f2b1fbb08bf6ceea"},"features":[{"requirement":"tested","commit":"19acda53f746677cdd79a32a56567532ce897065"}],"release":{"commit":"6ed56e8442972f10d0aca5316de08297f7887376","tree":"afdb475904b429ee782655d04ed372453cdb302d"},"by_hand":false,"resolutions":[],"weakened":[],"inferred_test":null},"conflict":null,"reviewed":null,"judged":{},"command":null,"inference":"not_asked","untested":null,"waived_tests":[],"pushing":null,"published":null,"handover":null}],"autopilot":true,"goal":"ask","queue":"head","behind":null,"test":null,"agent":null,"test_run":3,"accepted":[{"requirement":"tested","commit":"19acda53f746677cdd79a32a56567532ce897065"}],"review":{"phase":"review","feedback":null,"merging":null,"author":null,"session":null,"summary":null,"passes":0,"findings":null,"failed_reviews":{"used":0,"granted":0},"failed_checks":{"used":0,"granted":0}},"bug_rounds":{"used":0,"granted":0},"resolving":{"next":null,"session":null,"tries":[],"granted":0,"findings":null},"blamed":[],"culprits":[],"confirmation":null,"message":null,"stale_reason":null,"waivers":[],"block":null,"standing":{"health":"waiting_user_input","approval":4,"job":null,"operation":null,"revision":7,"created_at":"2027-01-02T14:19:53.41089153Z","updated_at":"2027-01-02T14:19:54.191850519Z"}}');
INSERT INTO release_members VALUES (1, 1);
INSERT INTO release_members VALUES (2, 2);
INSERT INTO jobs VALUES (1, '{"id":1,"owner":{"kind":"requirement","key":"shipped"},"kind":"analysis","role":"analysis","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"analysis-1"},"error":null,"runs":[1],"steering":[],"created_at":"2027-01-02T14:19:44.039704218Z","finished_at":"2027-01-02T14:19:44.210872542Z"}');
INSERT INTO jobs VALUES (2, '{"id":2,"owner":{"kind":"requirement","key":"shipped"},"kind":"analysis_review","role":"review","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"analysis_review-1"},"error":null,"runs":[2],"steering":[],"created_at":"2027-01-02T14:19:44.210872542Z","finished_at":"2027-01-02T14:19:44.432648746Z"}');
INSERT INTO jobs VALUES (3, '{"id":3,"owner":{"kind":"requirement","key":"shipped"},"kind":"plan","role":"coding","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"plan-1"},"error":null,"runs":[3],"steering":[],"created_at":"2027-01-02T14:19:44.889382186Z","finished_at":"2027-01-02T14:19:45.06529848Z"}');
INSERT INTO jobs VALUES (4, '{"id":4,"owner":{"kind":"requirement","key":"shipped"},"kind":"implement","role":"coding","step":"s1","repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"implement-1"},"error":null,"runs":[4],"steering":[],"created_at":"2027-01-02T14:19:45.06529848Z","finished_at":"2027-01-02T14:19:45.176039291Z"}');
INSERT INTO jobs VALUES (5, '{"id":5,"owner":{"kind":"requirement","key":"shipped"},"kind":"step_review","role":"review","step":"s1","repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"step_review-1"},"error":null,"runs":[5],"steering":[],"created_at":"2027-01-02T14:19:45.383542533Z","finished_at":"2027-01-02T14:19:45.533203003Z"}');
INSERT INTO jobs VALUES (6, '{"id":6,"owner":{"kind":"requirement","key":"shipped"},"kind":"fix","role":"coding","step":"s1","repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"implement-1"},"error":null,"runs":[6],"steering":[],"created_at":"2027-01-02T14:19:45.533203003Z","finished_at":"2027-01-02T14:19:45.623850283Z"}');
INSERT INTO jobs VALUES (7, '{"id":7,"owner":{"kind":"requirement","key":"shipped"},"kind":"step_review","role":"review","step":"s1","repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"step_review-2"},"error":null,"runs":[7],"steering":[],"created_at":"2027-01-02T14:19:45.902971833Z","finished_at":"2027-01-02T14:19:46.140500149Z"}');
INSERT INTO jobs VALUES (8, '{"id":8,"owner":{"kind":"requirement","key":"shipped"},"kind":"final_review","role":"review","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"final_review-1"},"error":null,"runs":[8],"steering":[],"created_at":"2027-01-02T14:19:46.140500149Z","finished_at":"2027-01-02T14:19:46.376706921Z"}');
INSERT INTO jobs VALUES (9, '{"id":9,"owner":{"kind":"release","key":"shipped"},"kind":"test","role":"testing","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"test-1"},"error":null,"runs":[9],"steering":[],"created_at":"2027-01-02T14:19:47.791854109Z","finished_at":"2027-01-02T14:19:47.956732279Z"}');
INSERT INTO jobs VALUES (10, '{"id":10,"owner":{"kind":"requirement","key":"shipped"},"kind":"bugfix","role":"coding","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"implement-1"},"error":null,"runs":[10],"steering":[],"created_at":"2027-01-02T14:19:48.134617859Z","finished_at":"2027-01-02T14:19:48.270371568Z"}');
INSERT INTO jobs VALUES (11, '{"id":11,"owner":{"kind":"requirement","key":"shipped"},"kind":"final_review","role":"review","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"final_review-2"},"error":null,"runs":[11],"steering":[],"created_at":"2027-01-02T14:19:48.514861642Z","finished_at":"2027-01-02T14:19:48.705489421Z"}');
INSERT INTO jobs VALUES (12, '{"id":12,"owner":{"kind":"release","key":"shipped"},"kind":"test","role":"testing","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"test-2"},"error":null,"runs":[12],"steering":[],"created_at":"2027-01-02T14:19:49.531653382Z","finished_at":"2027-01-02T14:19:49.763795605Z"}');
INSERT INTO jobs VALUES (13, '{"id":13,"owner":{"kind":"requirement","key":"tested"},"kind":"analysis","role":"analysis","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"analysis-2"},"error":null,"runs":[13],"steering":[],"created_at":"2027-01-02T14:19:51.513479506Z","finished_at":"2027-01-02T14:19:51.646680756Z"}');
INSERT INTO jobs VALUES (14, '{"id":14,"owner":{"kind":"requirement","key":"tested"},"kind":"analysis_review","role":"review","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"analysis_review-2"},"error":null,"runs":[14],"steering":[],"created_at":"2027-01-02T14:19:51.646680756Z","finished_at":"2027-01-02T14:19:51.789958448Z"}');
INSERT INTO jobs VALUES (15, '{"id":15,"owner":{"kind":"requirement","key":"tested"},"kind":"plan","role":"coding","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"plan-2"},"error":null,"runs":[15],"steering":[],"created_at":"2027-01-02T14:19:52.251363366Z","finished_at":"2027-01-02T14:19:52.415978832Z"}');
INSERT INTO jobs VALUES (16, '{"id":16,"owner":{"kind":"requirement","key":"tested"},"kind":"implement","role":"coding","step":"s1","repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"implement-2"},"error":null,"runs":[16],"steering":[],"created_at":"2027-01-02T14:19:52.415978832Z","finished_at":"2027-01-02T14:19:52.50680521Z"}');
INSERT INTO jobs VALUES (17, '{"id":17,"owner":{"kind":"requirement","key":"tested"},"kind":"step_review","role":"review","step":"s1","repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"step_review-3"},"error":null,"runs":[17],"steering":[],"created_at":"2027-01-02T14:19:52.711671754Z","finished_at":"2027-01-02T14:19:52.890336655Z"}');
INSERT INTO jobs VALUES (18, '{"id":18,"owner":{"kind":"requirement","key":"tested"},"kind":"final_review","role":"review","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"final_review-3"},"error":null,"runs":[18],"steering":[],"created_at":"2027-01-02T14:19:52.890336655Z","finished_at":"2027-01-02T14:19:53.0889973Z"}');
INSERT INTO jobs VALUES (19, '{"id":19,"owner":{"kind":"release","key":"tested"},"kind":"test","role":"testing","step":null,"repo":null,"status":"succeeded","priority":100,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"test-3"},"error":null,"runs":[19],"steering":[],"created_at":"2027-01-02T14:19:54.000264232Z","finished_at":"2027-01-02T14:19:54.122737644Z"}');
INSERT INTO jobs VALUES (20, '{"id":20,"owner":{"kind":"chat","key":"1"},"kind":"chat","role":"coordinator","step":null,"repo":null,"status":"succeeded","priority":1,"attempt":1,"held":false,"not_before":null,"session":{"agent":"scripted","id":"chat-1"},"error":null,"runs":[20],"steering":[],"created_at":"2027-01-02T14:19:55.059326026Z","finished_at":"2027-01-02T14:19:55.12299383Z"}');
INSERT INTO jobs VALUES (21, '{"id":21,"owner":{"kind":"requirement","key":"waiting"},"kind":"analysis","role":"analysis","step":null,"repo":null,"status":"queued","priority":100,"attempt":1,"held":false,"not_before":"2999-01-01T00:00:00Z","session":{"agent":"scripted","id":"analysis-3"},"error":null,"runs":[21],"steering":[],"created_at":"2027-01-02T14:19:55.614310042Z","finished_at":null}');
INSERT INTO runs VALUES (1, '{"id":1,"job":1,"owner":{"kind":"requirement","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:44.046056937Z","finished_at":"2027-01-02T14:19:44.210872542Z"}');
INSERT INTO runs VALUES (2, '{"id":2,"job":2,"owner":{"kind":"requirement","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:44.231628926Z","finished_at":"2027-01-02T14:19:44.432648746Z"}');
INSERT INTO runs VALUES (3, '{"id":3,"job":3,"owner":{"kind":"requirement","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:44.909409228Z","finished_at":"2027-01-02T14:19:45.06529848Z"}');
INSERT INTO runs VALUES (4, '{"id":4,"job":4,"owner":{"kind":"requirement","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":9,"output_tokens":2,"cost_usd":0.5},"error":null,"started_at":"2027-01-02T14:19:45.080514207Z","finished_at":"2027-01-02T14:19:45.176039291Z"}');
INSERT INTO runs VALUES (5, '{"id":5,"job":5,"owner":{"kind":"requirement","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:45.399035416Z","finished_at":"2027-01-02T14:19:45.533203003Z"}');
INSERT INTO runs VALUES (6, '{"id":6,"job":6,"owner":{"kind":"requirement","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:45.547008893Z","finished_at":"2027-01-02T14:19:45.623850283Z"}');
INSERT INTO runs VALUES (7, '{"id":7,"job":7,"owner":{"kind":"requirement","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:45.919971068Z","finished_at":"2027-01-02T14:19:46.140500149Z"}');
INSERT INTO runs VALUES (8, '{"id":8,"job":8,"owner":{"kind":"requirement","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:46.162097919Z","finished_at":"2027-01-02T14:19:46.376706921Z"}');
INSERT INTO runs VALUES (9, '{"id":9,"job":9,"owner":{"kind":"release","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:47.803386295Z","finished_at":"2027-01-02T14:19:47.956732279Z"}');
INSERT INTO runs VALUES (10, '{"id":10,"job":10,"owner":{"kind":"requirement","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:48.158599493Z","finished_at":"2027-01-02T14:19:48.270371568Z"}');
INSERT INTO runs VALUES (11, '{"id":11,"job":11,"owner":{"kind":"requirement","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:48.534236149Z","finished_at":"2027-01-02T14:19:48.705489421Z"}');
INSERT INTO runs VALUES (12, '{"id":12,"job":12,"owner":{"kind":"release","key":"shipped"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:49.546846805Z","finished_at":"2027-01-02T14:19:49.763795605Z"}');
INSERT INTO runs VALUES (13, '{"id":13,"job":13,"owner":{"kind":"requirement","key":"tested"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:51.531557866Z","finished_at":"2027-01-02T14:19:51.646680756Z"}');
INSERT INTO runs VALUES (14, '{"id":14,"job":14,"owner":{"kind":"requirement","key":"tested"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:51.664151565Z","finished_at":"2027-01-02T14:19:51.789958448Z"}');
INSERT INTO runs VALUES (15, '{"id":15,"job":15,"owner":{"kind":"requirement","key":"tested"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:52.262926208Z","finished_at":"2027-01-02T14:19:52.415978832Z"}');
INSERT INTO runs VALUES (16, '{"id":16,"job":16,"owner":{"kind":"requirement","key":"tested"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:52.430324021Z","finished_at":"2027-01-02T14:19:52.50680521Z"}');
INSERT INTO runs VALUES (17, '{"id":17,"job":17,"owner":{"kind":"requirement","key":"tested"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:52.727881253Z","finished_at":"2027-01-02T14:19:52.890336655Z"}');
INSERT INTO runs VALUES (18, '{"id":18,"job":18,"owner":{"kind":"requirement","key":"tested"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:52.921551505Z","finished_at":"2027-01-02T14:19:53.0889973Z"}');
INSERT INTO runs VALUES (19, '{"id":19,"job":19,"owner":{"kind":"release","key":"tested"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:54.016167741Z","finished_at":"2027-01-02T14:19:54.122737644Z"}');
INSERT INTO runs VALUES (20, '{"id":20,"job":20,"owner":{"kind":"chat","key":"1"},"attempt":1,"agent":"scripted","provider":"command","status":"succeeded","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:55.064070134Z","finished_at":"2027-01-02T14:19:55.12299383Z"}');
INSERT INTO runs VALUES (21, '{"id":21,"job":21,"owner":{"kind":"requirement","key":"waiting"},"attempt":1,"agent":"scripted","provider":"command","status":"interrupted","usage":{"input_tokens":0,"output_tokens":0,"cost_usd":null},"error":null,"started_at":"2027-01-02T14:19:55.630421995Z","finished_at":"2027-01-02T14:19:55.792724798Z"}');
INSERT INTO run_events VALUES (1, '{"id":0,"run":4,"at":"2027-01-02T14:19:45.149515905Z","type":"message","text":"Writing."}');
INSERT INTO approvals VALUES (1, '{"id":1,"owner":{"kind":"requirement","key":"shipped"},"subject":{"type":"artifact_finalization","latest":{"requirement_design_id":1,"technical_design_id":2}},"asker":null,"status":"answered","response":{"requirement_design_id":1,"technical_design_id":2},"answered_by":{"who":"cli","device":null,"address":null},"created_at":"2027-01-02T14:19:44.432648746Z","closed_at":"2027-01-02T14:19:44.782486539Z"}');
INSERT INTO approvals VALUES (2, '{"id":2,"owner":{"kind":"release","key":"shipped"},"subject":{"type":"publish_confirmation","test_run":2},"asker":null,"status":"answered","response":{"confirm":true},"answered_by":{"who":"cli","device":null,"address":null},"created_at":"2027-01-02T14:19:49.878183027Z","closed_at":"2027-01-02T14:19:50.294920201Z"}');
INSERT INTO approvals VALUES (3, '{"id":3,"owner":{"kind":"requirement","key":"tested"},"subject":{"type":"artifact_finalization","latest":{"requirement_design_id":14,"technical_design_id":15}},"asker":null,"status":"answered","response":{"requirement_design_id":14,"technical_design_id":15},"answered_by":{"who":"cli","device":null,"address":null},"created_at":"2027-01-02T14:19:51.789958448Z","closed_at":"2027-01-02T14:19:52.171372508Z"}');
INSERT INTO approvals VALUES (4, '{"id":4,"owner":{"kind":"release","key":"tested"},"subject":{"type":"publish_confirmation","test_run":3},"asker":null,"status":"pending","response":null,"answered_by":null,"created_at":"2027-01-02T14:19:54.191850519Z","closed_at":null}');
INSERT INTO operations VALUES (1, '{"id":1,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"prepare","purpose":"analysis"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:43.820818063Z","finished_at":"2027-01-02T14:19:44.039704218Z"}');
INSERT INTO operations VALUES (2, '{"id":2,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"baseline"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:44.039704218Z","finished_at":"2027-01-02T14:19:44.350894918Z"}');
INSERT INTO operations VALUES (3, '{"id":3,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"prepare","purpose":"development"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:44.432648746Z","finished_at":"2027-01-02T14:19:44.540623013Z"}');
INSERT INTO operations VALUES (4, '{"id":4,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"prepare","purpose":"development"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:44.782486539Z","finished_at":"2027-01-02T14:19:44.889382186Z"}');
INSERT INTO operations VALUES (5, '{"id":5,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"commit","message":"Write shipped.txt\n\nWrote shipped.txt.","step":"s1"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:45.176039291Z","finished_at":"2027-01-02T14:19:45.383542533Z"}');
INSERT INTO operations VALUES (6, '{"id":6,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"commit","message":"Revise: Write shipped.txt\n\nWrote shipped.txt.","step":"s1"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:45.623850283Z","finished_at":"2027-01-02T14:19:45.902971833Z"}');
INSERT INTO operations VALUES (7, '{"id":7,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"finish","message":"Add shipped"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:46.376706921Z","finished_at":"2027-01-02T14:19:46.595107055Z"}');
INSERT INTO operations VALUES (8, '{"id":8,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"cleanup"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:46.595107055Z","finished_at":"2027-01-02T14:19:46.66023001Z"}');
INSERT INTO operations VALUES (9, '{"id":9,"owner":{"kind":"release","key":"shipped"},"task":{"type":"integrate","how":"clean"},"status":"succeeded","progress":{"app":"merging shipped (1 of 1)"},"error":null,"created_at":"2027-01-02T14:19:46.66023001Z","finished_at":"2027-01-02T14:19:47.100736003Z"}');
INSERT INTO operations VALUES (10, '{"id":10,"owner":{"kind":"release","key":"shipped"},"task":{"type":"test","test_run":1},"status":"succeeded","progress":{"app":"running the tests again"},"error":null,"created_at":"2027-01-02T14:19:47.100736003Z","finished_at":"2027-01-02T14:19:47.515624962Z"}');
INSERT INTO operations VALUES (11, '{"id":11,"owner":{"kind":"release","key":"shipped"},"task":{"type":"blame","test_run":1},"status":"succeeded","progress":{"app":"running the tests on the target alone"},"error":null,"created_at":"2027-01-02T14:19:47.515624962Z","finished_at":"2027-01-02T14:19:47.791854109Z"}');
INSERT INTO operations VALUES (12, '{"id":12,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"prepare","purpose":"development"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:47.956732279Z","finished_at":"2027-01-02T14:19:48.134617859Z"}');
INSERT INTO operations VALUES (13, '{"id":13,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"commit","message":"Fix bugs in: Add shipped\n\nWrote shipped.txt.","step":null},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:48.270371568Z","finished_at":"2027-01-02T14:19:48.514861642Z"}');
INSERT INTO operations VALUES (14, '{"id":14,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"finish","message":"Add shipped"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:48.705489421Z","finished_at":"2027-01-02T14:19:48.855425635Z"}');
INSERT INTO operations VALUES (15, '{"id":15,"owner":{"kind":"requirement","key":"shipped"},"task":{"type":"cleanup"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:48.855425635Z","finished_at":"2027-01-02T14:19:48.931385555Z"}');
INSERT INTO operations VALUES (16, '{"id":16,"owner":{"kind":"release","key":"shipped"},"task":{"type":"integrate","how":"clean"},"status":"succeeded","progress":{"app":"merging shipped (1 of 1)"},"error":null,"created_at":"2027-01-02T14:19:48.931385555Z","finished_at":"2027-01-02T14:19:49.22608755Z"}');
INSERT INTO operations VALUES (17, '{"id":17,"owner":{"kind":"release","key":"shipped"},"task":{"type":"test","test_run":2},"status":"succeeded","progress":{"app":"running the tests"},"error":null,"created_at":"2027-01-02T14:19:49.22608755Z","finished_at":"2027-01-02T14:19:49.531653382Z"}');
INSERT INTO operations VALUES (18, '{"id":18,"owner":{"kind":"release","key":"shipped"},"task":{"type":"verify"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:49.763795605Z","finished_at":"2027-01-02T14:19:49.878183027Z"}');
INSERT INTO operations VALUES (19, '{"id":19,"owner":{"kind":"release","key":"shipped"},"task":{"type":"publish"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:50.294920201Z","finished_at":"2027-01-02T14:19:50.800344672Z"}');
INSERT INTO operations VALUES (20, '{"id":20,"owner":{"kind":"release","key":"shipped"},"task":{"type":"retire"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:50.800344672Z","finished_at":"2027-01-02T14:19:50.970930712Z"}');
INSERT INTO operations VALUES (21, '{"id":21,"owner":{"kind":"requirement","key":"tested"},"task":{"type":"prepare","purpose":"analysis"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:51.279662367Z","finished_at":"2027-01-02T14:19:51.513479506Z"}');
INSERT INTO operations VALUES (22, '{"id":22,"owner":{"kind":"requirement","key":"tested"},"task":{"type":"baseline"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:51.513479506Z","finished_at":"2027-01-02T14:19:51.539742746Z"}');
INSERT INTO operations VALUES (23, '{"id":23,"owner":{"kind":"requirement","key":"tested"},"task":{"type":"prepare","purpose":"development"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:51.789958448Z","finished_at":"2027-01-02T14:19:51.867910185Z"}');
INSERT INTO operations VALUES (24, '{"id":24,"owner":{"kind":"requirement","key":"tested"},"task":{"type":"prepare","purpose":"development"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:52.171372508Z","finished_at":"2027-01-02T14:19:52.251363366Z"}');
INSERT INTO operations VALUES (25, '{"id":25,"owner":{"kind":"requirement","key":"tested"},"task":{"type":"commit","message":"Write tested.txt\n\nWrote tested.txt.","step":"s1"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:52.50680521Z","finished_at":"2027-01-02T14:19:52.711671754Z"}');
INSERT INTO operations VALUES (26, '{"id":26,"owner":{"kind":"requirement","key":"tested"},"task":{"type":"finish","message":"Add tested"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:53.0889973Z","finished_at":"2027-01-02T14:19:53.327671637Z"}');
INSERT INTO operations VALUES (27, '{"id":27,"owner":{"kind":"requirement","key":"tested"},"task":{"type":"cleanup"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:53.327671637Z","finished_at":"2027-01-02T14:19:53.41089153Z"}');
INSERT INTO operations VALUES (28, '{"id":28,"owner":{"kind":"release","key":"tested"},"task":{"type":"integrate","how":"clean"},"status":"succeeded","progress":{"app":"merging tested (1 of 1)"},"error":null,"created_at":"2027-01-02T14:19:53.41089153Z","finished_at":"2027-01-02T14:19:53.756266862Z"}');
INSERT INTO operations VALUES (29, '{"id":29,"owner":{"kind":"release","key":"tested"},"task":{"type":"test","test_run":3},"status":"succeeded","progress":{"app":"running the tests"},"error":null,"created_at":"2027-01-02T14:19:53.756266862Z","finished_at":"2027-01-02T14:19:54.000264232Z"}');
INSERT INTO operations VALUES (30, '{"id":30,"owner":{"kind":"release","key":"tested"},"task":{"type":"verify"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:54.122737644Z","finished_at":"2027-01-02T14:19:54.191850519Z"}');
INSERT INTO operations VALUES (31, '{"id":31,"owner":{"kind":"requirement","key":"manual"},"task":{"type":"prepare","purpose":"create"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:54.483372308Z","finished_at":"2027-01-02T14:19:54.730435912Z"}');
INSERT INTO operations VALUES (32, '{"id":32,"owner":{"kind":"requirement","key":"waiting"},"task":{"type":"prepare","purpose":"analysis"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:55.306146635Z","finished_at":"2027-01-02T14:19:55.614310042Z"}');
INSERT INTO operations VALUES (33, '{"id":33,"owner":{"kind":"requirement","key":"waiting"},"task":{"type":"baseline"},"status":"succeeded","progress":{},"error":null,"created_at":"2027-01-02T14:19:55.614310042Z","finished_at":"2027-01-02T14:19:55.637918Z"}');
INSERT INTO artifacts VALUES (1, '{"id":1,"owner":{"kind":"requirement","key":"shipped"},"kind":"requirement_design","version":1,"sha256":"752f691b8348496f1799c9628eb1d021988dda3b1fdf7ec14bb4dbddf22156e9","created_by":"scripted","passed":null,"cycle":null,"step":null,"created_at":"2027-01-02T14:19:44.210872542Z"}');
INSERT INTO artifacts VALUES (2, '{"id":2,"owner":{"kind":"requirement","key":"shipped"},"kind":"technical_design","version":1,"sha256":"c45a70ad86e40d0c97e066ff5248c8684c5e8e5e8a39ded26d4f4e734b8337c5","created_by":"scripted","passed":null,"cycle":null,"step":null,"created_at":"2027-01-02T14:19:44.210872542Z"}');
INSERT INTO artifacts VALUES (3, '{"id":3,"owner":{"kind":"requirement","key":"shipped"},"kind":"analysis_review","version":1,"sha256":"45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d","created_by":"scripted","passed":true,"cycle":null,"step":null,"created_at":"2027-01-02T14:19:44.432648746Z"}');
INSERT INTO artifacts VALUES (4, '{"id":4,"owner":{"kind":"requirement","key":"shipped"},"kind":"implementation_plan","version":1,"sha256":"2e9ac344a0503e9fb5873e505c3dd6988467bca219bf653bf35ce5ba065769e5","created_by":"scripted","passed":null,"cycle":1,"step":null,"created_at":"2027-01-02T14:19:45.06529848Z"}');
INSERT INTO artifacts VALUES (5, '{"id":5,"owner":{"kind":"requirement","key":"shipped"},"kind":"step_review","version":1,"sha256":"96f2f3590845c7a5a49366fd605ded9a168b71a0f09428e9221d2555571a2e05","created_by":"scripted","passed":false,"cycle":1,"step":"s1","created_at":"2027-01-02T14:19:45.533203003Z"}');
INSERT INTO artifacts VALUES (6, '{"id":6,"owner":{"kind":"requirement","key":"shipped"},"kind":"step_review","version":2,"sha256":"45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d","created_by":"scripted","passed":true,"cycle":1,"step":"s1","created_at":"2027-01-02T14:19:46.140500149Z"}');
INSERT INTO artifacts VALUES (7, '{"id":7,"owner":{"kind":"requirement","key":"shipped"},"kind":"implementation_report","version":1,"sha256":"459b94d632ad1773ea75108c55067ec087c49f4cdbe037870d4d86a5c61770d3","created_by":"engine","passed":null,"cycle":1,"step":null,"created_at":"2027-01-02T14:19:46.140500149Z"}');
INSERT INTO artifacts VALUES (8, '{"id":8,"owner":{"kind":"requirement","key":"shipped"},"kind":"implementation_review","version":1,"sha256":"45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d","created_by":"scripted","passed":true,"cycle":1,"step":null,"created_at":"2027-01-02T14:19:46.376706921Z"}');
INSERT INTO artifacts VALUES (9, '{"id":9,"owner":{"kind":"release","key":"shipped"},"kind":"test_report","version":1,"sha256":"1938d56b065a74b28f6fa2e4018b75f039c084ca7beff87a0af832e0b1cfcc18","created_by":"scripted","passed":false,"cycle":null,"step":null,"created_at":"2027-01-02T14:19:47.956732279Z"}');
INSERT INTO artifacts VALUES (10, '{"id":10,"owner":{"kind":"requirement","key":"shipped"},"kind":"bugfix_report","version":1,"sha256":"2d9d9bb557d474e868b664f90a13b4bf9758783018599223179980cfd364b9bf","created_by":"scripted","passed":null,"cycle":1,"step":null,"created_at":"2027-01-02T14:19:48.270371568Z"}');
INSERT INTO artifacts VALUES (11, '{"id":11,"owner":{"kind":"requirement","key":"shipped"},"kind":"implementation_review","version":2,"sha256":"45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d","created_by":"scripted","passed":true,"cycle":1,"step":null,"created_at":"2027-01-02T14:19:48.705489421Z"}');
INSERT INTO artifacts VALUES (12, '{"id":12,"owner":{"kind":"release","key":"shipped"},"kind":"test_report","version":2,"sha256":"7870e924d255a71490dc356e1d2a39c09d4360a5152f1cfe80014a1d3d88eb53","created_by":"scripted","passed":true,"cycle":null,"step":null,"created_at":"2027-01-02T14:19:49.763795605Z"}');
INSERT INTO artifacts VALUES (13, '{"id":13,"owner":{"kind":"release","key":"shipped"},"kind":"delivery_report","version":1,"sha256":"af9f8cd87c7eb74ea47feb2f0c7da269cffa7f15aa5792b861ee0342fe81fe85","created_by":"engine","passed":null,"cycle":null,"step":null,"created_at":"2027-01-02T14:19:50.800344672Z"}');
INSERT INTO artifacts VALUES (14, '{"id":14,"owner":{"kind":"requirement","key":"tested"},"kind":"requirement_design","version":1,"sha256":"62b5cb55005a939ae4d1082df8e88a61e1d333eaa59d9f318f5ce0678d8356aa","created_by":"scripted","passed":null,"cycle":null,"step":null,"created_at":"2027-01-02T14:19:51.646680756Z"}');
INSERT INTO artifacts VALUES (15, '{"id":15,"owner":{"kind":"requirement","key":"tested"},"kind":"technical_design","version":1,"sha256":"8c503758f3f9d1994999fd7856301a7376b85da4d360d183cf1272f13daec6fb","created_by":"scripted","passed":null,"cycle":null,"step":null,"created_at":"2027-01-02T14:19:51.646680756Z"}');
INSERT INTO artifacts VALUES (16, '{"id":16,"owner":{"kind":"requirement","key":"tested"},"kind":"analysis_review","version":1,"sha256":"45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d","created_by":"scripted","passed":true,"cycle":null,"step":null,"created_at":"2027-01-02T14:19:51.789958448Z"}');
INSERT INTO artifacts VALUES (17, '{"id":17,"owner":{"kind":"requirement","key":"tested"},"kind":"implementation_plan","version":1,"sha256":"2b138c6884ea31a1d864d57c6a774e6a10186234beb40d97132d9346ae945b1f","created_by":"scripted","passed":null,"cycle":1,"step":null,"created_at":"2027-01-02T14:19:52.415978832Z"}');
INSERT INTO artifacts VALUES (18, '{"id":18,"owner":{"kind":"requirement","key":"tested"},"kind":"step_review","version":1,"sha256":"45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d","created_by":"scripted","passed":true,"cycle":1,"step":"s1","created_at":"2027-01-02T14:19:52.890336655Z"}');
INSERT INTO artifacts VALUES (19, '{"id":19,"owner":{"kind":"requirement","key":"tested"},"kind":"implementation_report","version":1,"sha256":"4db4a1c7bffcfddc22be5fbc6f22e1ddd9ce43a1fa23803bae339a22dbcf4e52","created_by":"engine","passed":null,"cycle":1,"step":null,"created_at":"2027-01-02T14:19:52.890336655Z"}');
INSERT INTO artifacts VALUES (20, '{"id":20,"owner":{"kind":"requirement","key":"tested"},"kind":"implementation_review","version":1,"sha256":"45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d","created_by":"scripted","passed":true,"cycle":1,"step":null,"created_at":"2027-01-02T14:19:53.0889973Z"}');
INSERT INTO artifacts VALUES (21, '{"id":21,"owner":{"kind":"release","key":"tested"},"kind":"test_report","version":1,"sha256":"16417f13f66d599fdab7c570bce8c9060da5bdfec8a7aa857de17de8f11b0fbc","created_by":"scripted","passed":true,"cycle":null,"step":null,"created_at":"2027-01-02T14:19:54.122737644Z"}');
INSERT INTO artifact_texts VALUES (1, '# What

The user gets shipped.');
INSERT INTO artifact_texts VALUES (2, '# How

The code gains shipped.');
INSERT INTO artifact_texts VALUES (3, '# Passed

It is sound.
');
INSERT INTO artifact_texts VALUES (4, '# Plan

## s1: Write shipped.txt


');
INSERT INTO artifact_texts VALUES (5, '# Failed

It is not sound.

## [high] Off by one

See line 1.
');
INSERT INTO artifact_texts VALUES (6, '# Passed

It is sound.
');
INSERT INTO artifact_texts VALUES (7, '# What the coder says it did

## s1: Write shipped.txt

Wrote shipped.txt.
');
INSERT INTO artifact_texts VALUES (8, '# Passed

It is sound.
');
INSERT INTO artifact_texts VALUES (9, '# Test run 1: failed

- app at c8bee6cf: `sh test.sh` failed

Red.
');
INSERT INTO artifact_texts VALUES (10, 'Wrote shipped.txt.');
INSERT INTO artifact_texts VALUES (11, '# Passed

It is sound.
');
INSERT INTO artifact_texts VALUES (12, '# Test run 2: passed

- app at 6bab1c51: `sh test.sh` passed

Every criterion holds.
');
INSERT INTO artifact_texts VALUES (13, '# Add shipped

Release shipped, 2027-01-02T14:19:50Z

## Published

- app `main`: commit 04fe8fd8b67fae68eceeccb1aef619d7901ed439, tree a41738c785d121408e366a97f2b1fbb08bf6ceea, on top of b1c467ba13de830ce0d1be7e03dbd51afe5772b2

Confirmed by cli.

## Tests

Test run 2:

- app at 6bab1c51: `sh test.sh` passed
- test report v2 by scripted, passed (artifact 12, sha256 7870e924d255a71490dc356e1d2a39c09d4360a5152f1cfe80014a1d3d88eb53)

## Requirements

### shipped: Add shipped

- app: `feature/shipped` at 54b873439dac25bb47b17cfce7362c2890c08408
- requirement design v1 by scripted (artifact 1, sha256 752f691b8348496f1799c9628eb1d021988dda3b1fdf7ec14bb4dbddf22156e9)
- technical design v1 by scripted (artifact 2, sha256 c45a70ad86e40d0c97e066ff5248c8684c5e8e5e8a39ded26d4f4e734b8337c5)
- analysis review v1 by scripted, passed (artifact 3, sha256 45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d)
- step review v1 of s1 by scripted, failed (artifact 5, sha256 96f2f3590845c7a5a49366fd605ded9a168b71a0f09428e9221d2555571a2e05)
- step review v2 of s1 by scripted, passed (artifact 6, sha256 45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d)
- implementation review v1 by scripted, passed (artifact 8, sha256 45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d)
- implementation review v2 by scripted, passed (artifact 11, sha256 45eaeba1c72c9d4c69d2092170e81402e226fca27f90e27b9101345533d5508d)

## Cost

- requirement shipped: 9 tokens in, 2 out, $0.50
- release shipped: 0 tokens in, 0 out, no cost reported
- Total: 9 tokens in, 2 out, $0.50
');
INSERT INTO artifact_texts VALUES (14, '# What

The user gets tested.');
INSERT INTO artifact_texts VALUES (15, '# How

The code gains tested.');
INSERT INTO artifact_texts VALUES (16, '# Passed

It is sound.
');
INSERT INTO artifact_texts VALUES (17, '# Plan

## s1: Write tested.txt


');
INSERT INTO artifact_texts VALUES (18, '# Passed

It is sound.
');
INSERT INTO artifact_texts VALUES (19, '# What the coder says it did

## s1: Write tested.txt

Wrote tested.txt.
');
INSERT INTO artifact_texts VALUES (20, '# Passed

It is sound.
');
INSERT INTO artifact_texts VALUES (21, '# Test run 3: passed

- app at 6ed56e84: `sh test.sh` passed

Every criterion holds.
');
INSERT INTO attachments VALUES (1, NULL, '{"id":0,"name":"sketch.txt","type":"text","bytes":8,"sha256":"ed8c9c9fbc8686f3dd080b479e285c011bac096fe2245ce055a51fcb03c2cc09"}');
INSERT INTO attachment_bytes VALUES (1, X'6120736B65746368', X'6120736B65746368');
INSERT INTO test_runs VALUES (1, '{"id":1,"release":"shipped","status":"failed","members":["shipped"],"repos":[{"repo":"app","target":"main","integration":{"target":{"commit":"b1c467ba13de830ce0d1be7e03dbd51afe5772b2","tree":"584c51021fdf8e7cb8029b7f8c64c58963b67ea3"},"features":[{"requirement":"shipped","commit":"09149e42cc8704fc9c92faceb64f52a5908251ba"}],"release":{"commit":"c8bee6cfbf8fae3294cec0021a32992a79831731","tree":"104f50110fe1281e4eb8fcbb2a0cc35079d4b41a"},"by_hand":false,"resolutions":[],"weakened":[],"inferred_test":null},"command":{"command":"sh test.sh","source":"repo_default"},"untested":null,"result":{"command":"sh test.sh","verdict":"failed","exit_code":1,"counts":null,"failing":[],"all_named":false,"output":"./bug.txt:BROKEN\na test failed\n","duration_ms":54},"failing_on_target":[],"flaky":null,"counts_on_target":null}],"blame":{"culprits":["shipped"],"broken_targets":[],"runs":1,"gave_up":null},"report":9,"started_at":"2027-01-02T14:19:47.100736003Z","finished_at":"2027-01-02T14:19:47.956732279Z"}');
INSERT INTO test_runs VALUES (2, '{"id":2,"release":"shipped","status":"passed","members":["shipped"],"repos":[{"repo":"app","target":"main","integration":{"target":{"commit":"b1c467ba13de830ce0d1be7e03dbd51afe5772b2","tree":"584c51021fdf8e7cb8029b7f8c64c58963b67ea3"},"features":[{"requirement":"shipped","commit":"54b873439dac25bb47b17cfce7362c2890c08408"}],"release":{"commit":"6bab1c51f0f24afa17cbf4ecbfa7391508e7cf1c","tree":"a41738c785d121408e366a97f2b1fbb08bf6ceea"},"by_hand":false,"resolutions":[],"weakened":[],"inferred_test":null},"command":{"command":"sh test.sh","source":"repo_default"},"untested":null,"result":{"command":"sh test.sh","verdict":"passed","exit_code":0,"counts":null,"failing":[],"all_named":false,"output":"all is well\n","duration_ms":49},"failing_on_target":[],"flaky":null,"counts_on_target":null}],"blame":null,"report":12,"started_at":"2027-01-02T14:19:49.22608755Z","finished_at":"2027-01-02T14:19:49.763795605Z"}');
INSERT INTO test_runs VALUES (3, '{"id":3,"release":"tested","status":"passed","members":["tested"],"repos":[{"repo":"app","target":"main","integration":{"target":{"commit":"04fe8fd8b67fae68eceeccb1aef619d7901ed439","tree":"a41738c785d121408e366a97f2b1fbb08bf6ceea"},"features":[{"requirement":"tested","commit":"19acda53f746677cdd79a32a56567532ce897065"}],"release":{"commit":"6ed56e8442972f10d0aca5316de08297f7887376","tree":"afdb475904b429ee782655d04ed372453cdb302d"},"by_hand":false,"resolutions":[],"weakened":[],"inferred_test":null},"command":{"command":"sh test.sh","source":"repo_default"},"untested":null,"result":{"command":"sh test.sh","verdict":"passed","exit_code":0,"counts":null,"failing":[],"all_named":false,"output":"all is well\n","duration_ms":42},"failing_on_target":[],"flaky":null,"counts_on_target":null}],"blame":null,"report":21,"started_at":"2027-01-02T14:19:53.756266862Z","finished_at":"2027-01-02T14:19:54.122737644Z"}');
INSERT INTO bugs VALUES (1, '{"id":1,"release":"shipped","test_run":1,"requirement":"shipped","repo":"app","title":"The tests fail","severity":"medium","file":null,"steps":"","status":"closed","sent":true,"dismissal":null,"created_at":"2027-01-02T14:19:47.956732279Z"}');
INSERT INTO chats VALUES (1, '{"id":1,"title":"How is it going?","named":true,"requirement":null,"about":null,"agent":null,"turn":null,"session":{"agent":"scripted","id":"chat-1"},"always_allowed":[],"archived":false,"standing":{"health":"idle","approval":null,"job":null,"operation":null,"revision":5,"created_at":"2027-01-02T14:19:54.997304894Z","updated_at":"2027-01-02T14:19:55.12299383Z"}}');
INSERT INTO chat_messages VALUES (20, '{"id":20,"chat":1,"text":"How is it going?","scope":{"workspace":false,"attached":[],"related":[],"whole":[]},"by":{"who":"cli","device":null,"address":null},"reply":"All is well.","cards":[]}');
INSERT INTO notifications VALUES (1, '{"id":1,"notice":{"kind":"approval","about":"approval:1","title":"Choose the final designs","message":"Add shipped","job":null},"count":1,"pending":[],"failed":[{"channel":"desktop","why":"Could not run notify-send: No such file or directory (os error 2)"}],"chat":null,"created_at":"2027-01-02T14:19:44.432648746Z","repeated_at":"2027-01-02T14:19:44.432648746Z"}');
INSERT INTO notifications VALUES (2, '{"id":2,"notice":{"kind":"stale","about":"release:shipped","title":"The release shipped is stale","message":"Add shipped: integrate and test it again.","job":null},"count":1,"pending":[],"failed":[{"channel":"desktop","why":"Could not run notify-send: No such file or directory (os error 2)"}],"chat":null,"created_at":"2027-01-02T14:19:47.956732279Z","repeated_at":"2027-01-02T14:19:47.956732279Z"}');
INSERT INTO notifications VALUES (3, '{"id":3,"notice":{"kind":"approval","about":"approval:2","title":"Confirm the publish","message":"Add shipped","job":null},"count":1,"pending":[],"failed":[{"channel":"desktop","why":"Could not run notify-send: No such file or directory (os error 2)"}],"chat":null,"created_at":"2027-01-02T14:19:49.878183027Z","repeated_at":"2027-01-02T14:19:49.878183027Z"}');
INSERT INTO notifications VALUES (4, '{"id":4,"notice":{"kind":"approval","about":"approval:3","title":"Choose the final designs","message":"Add tested","job":null},"count":1,"pending":[],"failed":[{"channel":"desktop","why":"Could not run notify-send: No such file or directory (os error 2)"}],"chat":null,"created_at":"2027-01-02T14:19:51.789958448Z","repeated_at":"2027-01-02T14:19:51.789958448Z"}');
INSERT INTO notifications VALUES (5, '{"id":5,"notice":{"kind":"approval","about":"approval:4","title":"Confirm the publish","message":"Add tested","job":null},"count":1,"pending":[],"failed":[{"channel":"desktop","why":"Could not run notify-send: No such file or directory (os error 2)"}],"chat":null,"created_at":"2027-01-02T14:19:54.191850519Z","repeated_at":"2027-01-02T14:19:54.191850519Z"}');
INSERT INTO events VALUES (1, '{"id":0,"at":"2027-01-02T14:19:43.135885109Z","kind":"agent","key":"scripted","type":"agent.added","subject":null,"message":"The agent scripted was added","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (2, '{"id":0,"at":"2027-01-02T14:19:43.637735036Z","kind":"repo","key":"app","type":"repo.added","subject":null,"message":"The repo app was added","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (3, '{"id":0,"at":"2027-01-02T14:19:43.741019573Z","kind":"requirement","key":"shipped","type":"requirement.attached","subject":null,"message":"Attached sketch.txt","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (4, '{"id":0,"at":"2027-01-02T14:19:43.741019573Z","kind":"requirement","key":"shipped","type":"requirement.submitted","subject":null,"message":"Submitted: Add shipped","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (5, '{"id":0,"at":"2027-01-02T14:19:43.820818063Z","kind":"requirement","key":"shipped","type":"requirement.accepted","subject":null,"message":"Accepted; the analysis starts","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (6, '{"id":0,"at":"2027-01-02T14:19:43.820818063Z","kind":"requirement","key":"shipped","type":"operation.started","subject":1,"message":"Preparing the worktrees","by":null}');
INSERT INTO events VALUES (7, '{"id":0,"at":"2027-01-02T14:19:44.039704218Z","kind":"requirement","key":"shipped","type":"operation.started","subject":2,"message":"Testing the target by itself","by":null}');
INSERT INTO events VALUES (8, '{"id":0,"at":"2027-01-02T14:19:44.039704218Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":1,"message":"Preparing the worktrees: done","by":null}');
INSERT INTO events VALUES (9, '{"id":0,"at":"2027-01-02T14:19:44.039704218Z","kind":"requirement","key":"shipped","type":"job.queued","subject":1,"message":"Queued the analysis job","by":null}');
INSERT INTO events VALUES (10, '{"id":0,"at":"2027-01-02T14:19:44.046056937Z","kind":"requirement","key":"shipped","type":"job.started","subject":1,"message":"scripted started the analysis job","by":null}');
INSERT INTO events VALUES (11, '{"id":0,"at":"2027-01-02T14:19:44.210872542Z","kind":"requirement","key":"shipped","type":"job.succeeded","subject":1,"message":"scripted finished the analysis job","by":null}');
INSERT INTO events VALUES (12, '{"id":0,"at":"2027-01-02T14:19:44.210872542Z","kind":"requirement","key":"shipped","type":"artifact.created","subject":1,"message":"Saved requirement design v1","by":null}');
INSERT INTO events VALUES (13, '{"id":0,"at":"2027-01-02T14:19:44.210872542Z","kind":"requirement","key":"shipped","type":"artifact.created","subject":2,"message":"Saved technical design v1","by":null}');
INSERT INTO events VALUES (14, '{"id":0,"at":"2027-01-02T14:19:44.210872542Z","kind":"requirement","key":"shipped","type":"job.queued","subject":2,"message":"Queued the analysis review job","by":null}');
INSERT INTO events VALUES (15, '{"id":0,"at":"2027-01-02T14:19:44.231628926Z","kind":"requirement","key":"shipped","type":"job.started","subject":2,"message":"scripted started the analysis review job","by":null}');
INSERT INTO events VALUES (16, '{"id":0,"at":"2027-01-02T14:19:44.350894918Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":2,"message":"Testing the target by itself: done","by":null}');
INSERT INTO events VALUES (17, '{"id":0,"at":"2027-01-02T14:19:44.432648746Z","kind":"requirement","key":"shipped","type":"job.succeeded","subject":2,"message":"scripted finished the analysis review job","by":null}');
INSERT INTO events VALUES (18, '{"id":0,"at":"2027-01-02T14:19:44.432648746Z","kind":"requirement","key":"shipped","type":"artifact.created","subject":3,"message":"Saved analysis review v1: passed","by":null}');
INSERT INTO events VALUES (19, '{"id":0,"at":"2027-01-02T14:19:44.432648746Z","kind":"requirement","key":"shipped","type":"approval.opened","subject":1,"message":"Choose the final designs","by":null}');
INSERT INTO events VALUES (20, '{"id":0,"at":"2027-01-02T14:19:44.432648746Z","kind":"requirement","key":"shipped","type":"operation.started","subject":3,"message":"Preparing the worktrees","by":null}');
INSERT INTO events VALUES (21, '{"id":0,"at":"2027-01-02T14:19:44.438363948Z","kind":"notification","key":"1","type":"notification.raised","subject":1,"message":"Choose the final designs","by":null}');
INSERT INTO events VALUES (22, '{"id":0,"at":"2027-01-02T14:19:44.540623013Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":3,"message":"Preparing the worktrees: done","by":null}');
INSERT INTO events VALUES (23, '{"id":0,"at":"2027-01-02T14:19:44.782486539Z","kind":"requirement","key":"shipped","type":"approval.answered","subject":1,"message":"Choose the final designs: answered {\"requirement_design_id\":1,\"technical_design_id\":2}","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (24, '{"id":0,"at":"2027-01-02T14:19:44.782486539Z","kind":"requirement","key":"shipped","type":"requirement.finalized","subject":null,"message":"The designs are final","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (25, '{"id":0,"at":"2027-01-02T14:19:44.782486539Z","kind":"requirement","key":"shipped","type":"operation.started","subject":4,"message":"Preparing the worktrees","by":null}');
INSERT INTO events VALUES (26, '{"id":0,"at":"2027-01-02T14:19:44.889382186Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":4,"message":"Preparing the worktrees: done","by":null}');
INSERT INTO events VALUES (27, '{"id":0,"at":"2027-01-02T14:19:44.889382186Z","kind":"requirement","key":"shipped","type":"job.queued","subject":3,"message":"Queued the plan job","by":null}');
INSERT INTO events VALUES (28, '{"id":0,"at":"2027-01-02T14:19:44.909409228Z","kind":"requirement","key":"shipped","type":"job.started","subject":3,"message":"scripted started the plan job","by":null}');
INSERT INTO events VALUES (29, '{"id":0,"at":"2027-01-02T14:19:45.06529848Z","kind":"requirement","key":"shipped","type":"job.succeeded","subject":3,"message":"scripted finished the plan job","by":null}');
INSERT INTO events VALUES (30, '{"id":0,"at":"2027-01-02T14:19:45.06529848Z","kind":"requirement","key":"shipped","type":"artifact.created","subject":4,"message":"Saved implementation plan v1","by":null}');
INSERT INTO events VALUES (31, '{"id":0,"at":"2027-01-02T14:19:45.06529848Z","kind":"requirement","key":"shipped","type":"job.queued","subject":4,"message":"Queued the implement job","by":null}');
INSERT INTO events VALUES (32, '{"id":0,"at":"2027-01-02T14:19:45.080514207Z","kind":"requirement","key":"shipped","type":"job.started","subject":4,"message":"scripted started the implement job of step s1","by":null}');
INSERT INTO events VALUES (33, '{"id":0,"at":"2027-01-02T14:19:45.176039291Z","kind":"requirement","key":"shipped","type":"job.succeeded","subject":4,"message":"scripted finished the implement job","by":null}');
INSERT INTO events VALUES (34, '{"id":0,"at":"2027-01-02T14:19:45.176039291Z","kind":"requirement","key":"shipped","type":"operation.started","subject":5,"message":"Committing and checking","by":null}');
INSERT INTO events VALUES (35, '{"id":0,"at":"2027-01-02T14:19:45.383542533Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":5,"message":"Committing and checking: done","by":null}');
INSERT INTO events VALUES (36, '{"id":0,"at":"2027-01-02T14:19:45.383542533Z","kind":"requirement","key":"shipped","type":"job.queued","subject":5,"message":"Queued the step review job","by":null}');
INSERT INTO events VALUES (37, '{"id":0,"at":"2027-01-02T14:19:45.399035416Z","kind":"requirement","key":"shipped","type":"job.started","subject":5,"message":"scripted started the step review job of step s1","by":null}');
INSERT INTO events VALUES (38, '{"id":0,"at":"2027-01-02T14:19:45.533203003Z","kind":"requirement","key":"shipped","type":"job.succeeded","subject":5,"message":"scripted finished the step review job","by":null}');
INSERT INTO events VALUES (39, '{"id":0,"at":"2027-01-02T14:19:45.533203003Z","kind":"requirement","key":"shipped","type":"artifact.created","subject":5,"message":"Saved step review v1: failed","by":null}');
INSERT INTO events VALUES (40, '{"id":0,"at":"2027-01-02T14:19:45.533203003Z","kind":"requirement","key":"shipped","type":"artifact.finding","subject":5,"message":"Its worst finding (high): Off by one","by":null}');
INSERT INTO events VALUES (41, '{"id":0,"at":"2027-01-02T14:19:45.533203003Z","kind":"requirement","key":"shipped","type":"job.queued","subject":6,"message":"Queued the fix job","by":null}');
INSERT INTO events VALUES (42, '{"id":0,"at":"2027-01-02T14:19:45.547008893Z","kind":"requirement","key":"shipped","type":"job.started","subject":6,"message":"scripted started the fix job of step s1","by":null}');
INSERT INTO events VALUES (43, '{"id":0,"at":"2027-01-02T14:19:45.623850283Z","kind":"requirement","key":"shipped","type":"job.succeeded","subject":6,"message":"scripted finished the fix job","by":null}');
INSERT INTO events VALUES (44, '{"id":0,"at":"2027-01-02T14:19:45.623850283Z","kind":"requirement","key":"shipped","type":"operation.started","subject":6,"message":"Committing and checking","by":null}');
INSERT INTO events VALUES (45, '{"id":0,"at":"2027-01-02T14:19:45.902971833Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":6,"message":"Committing and checking: done","by":null}');
INSERT INTO events VALUES (46, '{"id":0,"at":"2027-01-02T14:19:45.902971833Z","kind":"requirement","key":"shipped","type":"job.queued","subject":7,"message":"Queued the step review job","by":null}');
INSERT INTO events VALUES (47, '{"id":0,"at":"2027-01-02T14:19:45.919971068Z","kind":"requirement","key":"shipped","type":"job.started","subject":7,"message":"scripted started the step review job of step s1","by":null}');
INSERT INTO events VALUES (48, '{"id":0,"at":"2027-01-02T14:19:46.140500149Z","kind":"requirement","key":"shipped","type":"job.succeeded","subject":7,"message":"scripted finished the step review job","by":null}');
INSERT INTO events VALUES (49, '{"id":0,"at":"2027-01-02T14:19:46.140500149Z","kind":"requirement","key":"shipped","type":"artifact.created","subject":6,"message":"Saved step review v2: passed","by":null}');
INSERT INTO events VALUES (50, '{"id":0,"at":"2027-01-02T14:19:46.140500149Z","kind":"requirement","key":"shipped","type":"artifact.created","subject":7,"message":"Saved implementation report v1","by":null}');
INSERT INTO events VALUES (51, '{"id":0,"at":"2027-01-02T14:19:46.140500149Z","kind":"requirement","key":"shipped","type":"job.queued","subject":8,"message":"Queued the final review job","by":null}');
INSERT INTO events VALUES (52, '{"id":0,"at":"2027-01-02T14:19:46.162097919Z","kind":"requirement","key":"shipped","type":"job.started","subject":8,"message":"scripted started the final review job","by":null}');
INSERT INTO events VALUES (53, '{"id":0,"at":"2027-01-02T14:19:46.376706921Z","kind":"requirement","key":"shipped","type":"job.succeeded","subject":8,"message":"scripted finished the final review job","by":null}');
INSERT INTO events VALUES (54, '{"id":0,"at":"2027-01-02T14:19:46.376706921Z","kind":"requirement","key":"shipped","type":"artifact.created","subject":8,"message":"Saved implementation review v1: passed","by":null}');
INSERT INTO events VALUES (55, '{"id":0,"at":"2027-01-02T14:19:46.376706921Z","kind":"requirement","key":"shipped","type":"operation.started","subject":7,"message":"Pushing the feature branches","by":null}');
INSERT INTO events VALUES (56, '{"id":0,"at":"2027-01-02T14:19:46.595107055Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":7,"message":"Pushing the feature branches: done","by":null}');
INSERT INTO events VALUES (57, '{"id":0,"at":"2027-01-02T14:19:46.595107055Z","kind":"requirement","key":"shipped","type":"operation.started","subject":8,"message":"Removing the worktrees","by":null}');
INSERT INTO events VALUES (58, '{"id":0,"at":"2027-01-02T14:19:46.66023001Z","kind":"requirement","key":"shipped","type":"requirement.finished","subject":null,"message":"Finished: committed, pushed and cleaned up","by":null}');
INSERT INTO events VALUES (59, '{"id":0,"at":"2027-01-02T14:19:46.66023001Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":8,"message":"Removing the worktrees: done","by":null}');
INSERT INTO events VALUES (60, '{"id":0,"at":"2027-01-02T14:19:46.66023001Z","kind":"release","key":"shipped","type":"release.created","subject":null,"message":"Created the release shipped: Add shipped","by":null}');
INSERT INTO events VALUES (61, '{"id":0,"at":"2027-01-02T14:19:46.66023001Z","kind":"requirement","key":"shipped","type":"requirement.joined","subject":null,"message":"shipped joined the release shipped","by":null}');
INSERT INTO events VALUES (62, '{"id":0,"at":"2027-01-02T14:19:46.66023001Z","kind":"release","key":"shipped","type":"operation.started","subject":9,"message":"Integrating","by":null}');
INSERT INTO events VALUES (63, '{"id":0,"at":"2027-01-02T14:19:46.986184631Z","kind":"release","key":"shipped","type":"operation.progress","subject":9,"message":"app: merging shipped (1 of 1)","by":null}');
INSERT INTO events VALUES (64, '{"id":0,"at":"2027-01-02T14:19:47.100736003Z","kind":"release","key":"shipped","type":"release.integrated","subject":null,"message":"Integrated","by":null}');
INSERT INTO events VALUES (65, '{"id":0,"at":"2027-01-02T14:19:47.100736003Z","kind":"release","key":"shipped","type":"operation.succeeded","subject":9,"message":"Integrating: done","by":null}');
INSERT INTO events VALUES (66, '{"id":0,"at":"2027-01-02T14:19:47.100736003Z","kind":"release","key":"shipped","type":"test_run.started","subject":1,"message":"Test run 1 started","by":null}');
INSERT INTO events VALUES (67, '{"id":0,"at":"2027-01-02T14:19:47.100736003Z","kind":"release","key":"shipped","type":"operation.started","subject":10,"message":"Running the tests","by":null}');
INSERT INTO events VALUES (68, '{"id":0,"at":"2027-01-02T14:19:47.191711165Z","kind":"release","key":"shipped","type":"operation.progress","subject":10,"message":"app: running the tests","by":null}');
INSERT INTO events VALUES (69, '{"id":0,"at":"2027-01-02T14:19:47.337620553Z","kind":"release","key":"shipped","type":"operation.progress","subject":10,"message":"app: running the tests again","by":null}');
INSERT INTO events VALUES (70, '{"id":0,"at":"2027-01-02T14:19:47.515624962Z","kind":"release","key":"shipped","type":"test_run.result","subject":1,"message":"app: `sh test.sh` failed","by":null}');
INSERT INTO events VALUES (71, '{"id":0,"at":"2027-01-02T14:19:47.515624962Z","kind":"release","key":"shipped","type":"operation.succeeded","subject":10,"message":"Running the tests: done","by":null}');
INSERT INTO events VALUES (72, '{"id":0,"at":"2027-01-02T14:19:47.515624962Z","kind":"release","key":"shipped","type":"operation.started","subject":11,"message":"Finding what breaks the tests","by":null}');
INSERT INTO events VALUES (73, '{"id":0,"at":"2027-01-02T14:19:47.66813455Z","kind":"release","key":"shipped","type":"operation.progress","subject":11,"message":"app: running the tests on the target alone","by":null}');
INSERT INTO events VALUES (74, '{"id":0,"at":"2027-01-02T14:19:47.791854109Z","kind":"release","key":"shipped","type":"test_run.blamed","subject":1,"message":"shipped breaks the tests","by":null}');
INSERT INTO events VALUES (75, '{"id":0,"at":"2027-01-02T14:19:47.791854109Z","kind":"release","key":"shipped","type":"operation.succeeded","subject":11,"message":"Finding what breaks the tests: done","by":null}');
INSERT INTO events VALUES (76, '{"id":0,"at":"2027-01-02T14:19:47.791854109Z","kind":"release","key":"shipped","type":"job.queued","subject":9,"message":"Queued the test job","by":null}');
INSERT INTO events VALUES (77, '{"id":0,"at":"2027-01-02T14:19:47.803386295Z","kind":"release","key":"shipped","type":"job.started","subject":9,"message":"scripted started the test job","by":null}');
INSERT INTO events VALUES (78, '{"id":0,"at":"2027-01-02T14:19:47.956732279Z","kind":"release","key":"shipped","type":"job.succeeded","subject":9,"message":"scripted finished the test job","by":null}');
INSERT INTO events VALUES (79, '{"id":0,"at":"2027-01-02T14:19:47.956732279Z","kind":"release","key":"shipped","type":"artifact.created","subject":9,"message":"Saved test report v1: failed","by":null}');
INSERT INTO events VALUES (80, '{"id":0,"at":"2027-01-02T14:19:47.956732279Z","kind":"release","key":"shipped","type":"test_run.failed","subject":1,"message":"Test run 1 failed","by":null}');
INSERT INTO events VALUES (81, '{"id":0,"at":"2027-01-02T14:19:47.956732279Z","kind":"release","key":"shipped","type":"bug.opened","subject":1,"message":"Bug in shipped (app): The tests fail","by":null}');
INSERT INTO events VALUES (82, '{"id":0,"at":"2027-01-02T14:19:47.956732279Z","kind":"requirement","key":"shipped","type":"requirement.reopened","subject":null,"message":"Reopened to fix bugs","by":null}');
INSERT INTO events VALUES (83, '{"id":0,"at":"2027-01-02T14:19:47.956732279Z","kind":"release","key":"shipped","type":"release.stale","subject":null,"message":"Stale: shipped was reopened","by":null}');
INSERT INTO events VALUES (84, '{"id":0,"at":"2027-01-02T14:19:47.956732279Z","kind":"requirement","key":"shipped","type":"operation.started","subject":12,"message":"Preparing the worktrees","by":null}');
INSERT INTO events VALUES (85, '{"id":0,"at":"2027-01-02T14:19:47.958486823Z","kind":"notification","key":"2","type":"notification.raised","subject":2,"message":"The release shipped is stale","by":null}');
INSERT INTO events VALUES (86, '{"id":0,"at":"2027-01-02T14:19:48.134617859Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":12,"message":"Preparing the worktrees: done","by":null}');
INSERT INTO events VALUES (87, '{"id":0,"at":"2027-01-02T14:19:48.134617859Z","kind":"requirement","key":"shipped","type":"job.queued","subject":10,"message":"Queued the bugfix job","by":null}');
INSERT INTO events VALUES (88, '{"id":0,"at":"2027-01-02T14:19:48.158599493Z","kind":"requirement","key":"shipped","type":"job.started","subject":10,"message":"scripted started the bugfix job","by":null}');
INSERT INTO events VALUES (89, '{"id":0,"at":"2027-01-02T14:19:48.270371568Z","kind":"requirement","key":"shipped","type":"job.succeeded","subject":10,"message":"scripted finished the bugfix job","by":null}');
INSERT INTO events VALUES (90, '{"id":0,"at":"2027-01-02T14:19:48.270371568Z","kind":"requirement","key":"shipped","type":"artifact.created","subject":10,"message":"Saved bugfix report v1","by":null}');
INSERT INTO events VALUES (91, '{"id":0,"at":"2027-01-02T14:19:48.270371568Z","kind":"requirement","key":"shipped","type":"operation.started","subject":13,"message":"Committing and checking","by":null}');
INSERT INTO events VALUES (92, '{"id":0,"at":"2027-01-02T14:19:48.514861642Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":13,"message":"Committing and checking: done","by":null}');
INSERT INTO events VALUES (93, '{"id":0,"at":"2027-01-02T14:19:48.514861642Z","kind":"requirement","key":"shipped","type":"job.queued","subject":11,"message":"Queued the final review job","by":null}');
INSERT INTO events VALUES (94, '{"id":0,"at":"2027-01-02T14:19:48.534236149Z","kind":"requirement","key":"shipped","type":"job.started","subject":11,"message":"scripted started the final review job","by":null}');
INSERT INTO events VALUES (95, '{"id":0,"at":"2027-01-02T14:19:48.705489421Z","kind":"requirement","key":"shipped","type":"job.succeeded","subject":11,"message":"scripted finished the final review job","by":null}');
INSERT INTO events VALUES (96, '{"id":0,"at":"2027-01-02T14:19:48.705489421Z","kind":"requirement","key":"shipped","type":"artifact.created","subject":11,"message":"Saved implementation review v2: passed","by":null}');
INSERT INTO events VALUES (97, '{"id":0,"at":"2027-01-02T14:19:48.705489421Z","kind":"requirement","key":"shipped","type":"operation.started","subject":14,"message":"Pushing the feature branches","by":null}');
INSERT INTO events VALUES (98, '{"id":0,"at":"2027-01-02T14:19:48.855425635Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":14,"message":"Pushing the feature branches: done","by":null}');
INSERT INTO events VALUES (99, '{"id":0,"at":"2027-01-02T14:19:48.855425635Z","kind":"requirement","key":"shipped","type":"operation.started","subject":15,"message":"Removing the worktrees","by":null}');
INSERT INTO events VALUES (100, '{"id":0,"at":"2027-01-02T14:19:48.931385555Z","kind":"requirement","key":"shipped","type":"requirement.finished","subject":null,"message":"Finished: committed, pushed and cleaned up","by":null}');
INSERT INTO events VALUES (101, '{"id":0,"at":"2027-01-02T14:19:48.931385555Z","kind":"requirement","key":"shipped","type":"bug.closed","subject":1,"message":"Fixed: The tests fail","by":null}');
INSERT INTO events VALUES (102, '{"id":0,"at":"2027-01-02T14:19:48.931385555Z","kind":"requirement","key":"shipped","type":"operation.succeeded","subject":15,"message":"Removing the worktrees: done","by":null}');
INSERT INTO events VALUES (103, '{"id":0,"at":"2027-01-02T14:19:48.931385555Z","kind":"release","key":"shipped","type":"operation.started","subject":16,"message":"Integrating","by":null}');
INSERT INTO events VALUES (104, '{"id":0,"at":"2027-01-02T14:19:49.121510584Z","kind":"release","key":"shipped","type":"operation.progress","subject":16,"message":"app: merging shipped (1 of 1)","by":null}');
INSERT INTO events VALUES (105, '{"id":0,"at":"2027-01-02T14:19:49.22608755Z","kind":"release","key":"shipped","type":"release.integrated","subject":null,"message":"Integrated","by":null}');
INSERT INTO events VALUES (106, '{"id":0,"at":"2027-01-02T14:19:49.22608755Z","kind":"release","key":"shipped","type":"operation.succeeded","subject":16,"message":"Integrating: done","by":null}');
INSERT INTO events VALUES (107, '{"id":0,"at":"2027-01-02T14:19:49.22608755Z","kind":"release","key":"shipped","type":"test_run.started","subject":2,"message":"Test run 2 started","by":null}');
INSERT INTO events VALUES (108, '{"id":0,"at":"2027-01-02T14:19:49.22608755Z","kind":"release","key":"shipped","type":"operation.started","subject":17,"message":"Running the tests","by":null}');
INSERT INTO events VALUES (109, '{"id":0,"at":"2027-01-02T14:19:49.29984854Z","kind":"release","key":"shipped","type":"operation.progress","subject":17,"message":"app: running the tests","by":null}');
INSERT INTO events VALUES (110, '{"id":0,"at":"2027-01-02T14:19:49.531653382Z","kind":"release","key":"shipped","type":"test_run.result","subject":2,"message":"app: `sh test.sh` passed","by":null}');
INSERT INTO events VALUES (111, '{"id":0,"at":"2027-01-02T14:19:49.531653382Z","kind":"release","key":"shipped","type":"operation.succeeded","subject":17,"message":"Running the tests: done","by":null}');
INSERT INTO events VALUES (112, '{"id":0,"at":"2027-01-02T14:19:49.531653382Z","kind":"release","key":"shipped","type":"job.queued","subject":12,"message":"Queued the test job","by":null}');
INSERT INTO events VALUES (113, '{"id":0,"at":"2027-01-02T14:19:49.546846805Z","kind":"release","key":"shipped","type":"job.started","subject":12,"message":"scripted started the test job","by":null}');
INSERT INTO events VALUES (114, '{"id":0,"at":"2027-01-02T14:19:49.763795605Z","kind":"release","key":"shipped","type":"job.succeeded","subject":12,"message":"scripted finished the test job","by":null}');
INSERT INTO events VALUES (115, '{"id":0,"at":"2027-01-02T14:19:49.763795605Z","kind":"release","key":"shipped","type":"artifact.created","subject":12,"message":"Saved test report v2: passed","by":null}');
INSERT INTO events VALUES (116, '{"id":0,"at":"2027-01-02T14:19:49.763795605Z","kind":"release","key":"shipped","type":"test_run.passed","subject":2,"message":"Test run 2 passed","by":null}');
INSERT INTO events VALUES (117, '{"id":0,"at":"2027-01-02T14:19:49.763795605Z","kind":"release","key":"shipped","type":"operation.started","subject":18,"message":"Checking that it can be published","by":null}');
INSERT INTO events VALUES (118, '{"id":0,"at":"2027-01-02T14:19:49.878183027Z","kind":"release","key":"shipped","type":"approval.opened","subject":2,"message":"Confirm the publish","by":null}');
INSERT INTO events VALUES (119, '{"id":0,"at":"2027-01-02T14:19:49.878183027Z","kind":"release","key":"shipped","type":"operation.succeeded","subject":18,"message":"Checking that it can be published: done","by":null}');
INSERT INTO events VALUES (120, '{"id":0,"at":"2027-01-02T14:19:49.87920376Z","kind":"notification","key":"3","type":"notification.raised","subject":3,"message":"Confirm the publish","by":null}');
INSERT INTO events VALUES (121, '{"id":0,"at":"2027-01-02T14:19:50.294920201Z","kind":"release","key":"shipped","type":"approval.answered","subject":2,"message":"Confirm the publish: answered {\"confirm\":true}","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (122, '{"id":0,"at":"2027-01-02T14:19:50.294920201Z","kind":"release","key":"shipped","type":"release.confirmed","subject":null,"message":"A person confirmed what test run 2 tested","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (123, '{"id":0,"at":"2027-01-02T14:19:50.294920201Z","kind":"release","key":"shipped","type":"operation.started","subject":19,"message":"Publishing","by":null}');
INSERT INTO events VALUES (124, '{"id":0,"at":"2027-01-02T14:19:50.783944561Z","kind":"release","key":"shipped","type":"release.pushed","subject":null,"message":"Published app: main is at 04fe8fd8","by":null}');
INSERT INTO events VALUES (125, '{"id":0,"at":"2027-01-02T14:19:50.800344672Z","kind":"release","key":"shipped","type":"artifact.created","subject":13,"message":"Saved delivery report v1","by":null}');
INSERT INTO events VALUES (126, '{"id":0,"at":"2027-01-02T14:19:50.800344672Z","kind":"release","key":"shipped","type":"release.published","subject":null,"message":"Published","by":null}');
INSERT INTO events VALUES (127, '{"id":0,"at":"2027-01-02T14:19:50.800344672Z","kind":"requirement","key":"shipped","type":"requirement.released","subject":null,"message":"Released","by":null}');
INSERT INTO events VALUES (128, '{"id":0,"at":"2027-01-02T14:19:50.800344672Z","kind":"release","key":"shipped","type":"operation.started","subject":20,"message":"Removing the worktrees","by":null}');
INSERT INTO events VALUES (129, '{"id":0,"at":"2027-01-02T14:19:50.800344672Z","kind":"release","key":"shipped","type":"operation.succeeded","subject":19,"message":"Publishing: done","by":null}');
INSERT INTO events VALUES (130, '{"id":0,"at":"2027-01-02T14:19:50.970930712Z","kind":"release","key":"shipped","type":"operation.succeeded","subject":20,"message":"Removing the worktrees: done","by":null}');
INSERT INTO events VALUES (131, '{"id":0,"at":"2027-01-02T14:19:51.194823234Z","kind":"requirement","key":"tested","type":"requirement.submitted","subject":null,"message":"Submitted: Add tested","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (132, '{"id":0,"at":"2027-01-02T14:19:51.279662367Z","kind":"requirement","key":"tested","type":"requirement.accepted","subject":null,"message":"Accepted; the analysis starts","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (133, '{"id":0,"at":"2027-01-02T14:19:51.279662367Z","kind":"requirement","key":"tested","type":"operation.started","subject":21,"message":"Preparing the worktrees","by":null}');
INSERT INTO events VALUES (134, '{"id":0,"at":"2027-01-02T14:19:51.513479506Z","kind":"requirement","key":"tested","type":"operation.started","subject":22,"message":"Testing the target by itself","by":null}');
INSERT INTO events VALUES (135, '{"id":0,"at":"2027-01-02T14:19:51.513479506Z","kind":"requirement","key":"tested","type":"operation.succeeded","subject":21,"message":"Preparing the worktrees: done","by":null}');
INSERT INTO events VALUES (136, '{"id":0,"at":"2027-01-02T14:19:51.513479506Z","kind":"requirement","key":"tested","type":"job.queued","subject":13,"message":"Queued the analysis job","by":null}');
INSERT INTO events VALUES (137, '{"id":0,"at":"2027-01-02T14:19:51.531557866Z","kind":"requirement","key":"tested","type":"job.started","subject":13,"message":"scripted started the analysis job","by":null}');
INSERT INTO events VALUES (138, '{"id":0,"at":"2027-01-02T14:19:51.539742746Z","kind":"requirement","key":"tested","type":"operation.succeeded","subject":22,"message":"Testing the target by itself: done","by":null}');
INSERT INTO events VALUES (139, '{"id":0,"at":"2027-01-02T14:19:51.646680756Z","kind":"requirement","key":"tested","type":"job.succeeded","subject":13,"message":"scripted finished the analysis job","by":null}');
INSERT INTO events VALUES (140, '{"id":0,"at":"2027-01-02T14:19:51.646680756Z","kind":"requirement","key":"tested","type":"artifact.created","subject":14,"message":"Saved requirement design v1","by":null}');
INSERT INTO events VALUES (141, '{"id":0,"at":"2027-01-02T14:19:51.646680756Z","kind":"requirement","key":"tested","type":"artifact.created","subject":15,"message":"Saved technical design v1","by":null}');
INSERT INTO events VALUES (142, '{"id":0,"at":"2027-01-02T14:19:51.646680756Z","kind":"requirement","key":"tested","type":"job.queued","subject":14,"message":"Queued the analysis review job","by":null}');
INSERT INTO events VALUES (143, '{"id":0,"at":"2027-01-02T14:19:51.664151565Z","kind":"requirement","key":"tested","type":"job.started","subject":14,"message":"scripted started the analysis review job","by":null}');
INSERT INTO events VALUES (144, '{"id":0,"at":"2027-01-02T14:19:51.789958448Z","kind":"requirement","key":"tested","type":"job.succeeded","subject":14,"message":"scripted finished the analysis review job","by":null}');
INSERT INTO events VALUES (145, '{"id":0,"at":"2027-01-02T14:19:51.789958448Z","kind":"requirement","key":"tested","type":"artifact.created","subject":16,"message":"Saved analysis review v1: passed","by":null}');
INSERT INTO events VALUES (146, '{"id":0,"at":"2027-01-02T14:19:51.789958448Z","kind":"requirement","key":"tested","type":"approval.opened","subject":3,"message":"Choose the final designs","by":null}');
INSERT INTO events VALUES (147, '{"id":0,"at":"2027-01-02T14:19:51.789958448Z","kind":"requirement","key":"tested","type":"operation.started","subject":23,"message":"Preparing the worktrees","by":null}');
INSERT INTO events VALUES (148, '{"id":0,"at":"2027-01-02T14:19:51.791110979Z","kind":"notification","key":"4","type":"notification.raised","subject":4,"message":"Choose the final designs","by":null}');
INSERT INTO events VALUES (149, '{"id":0,"at":"2027-01-02T14:19:51.867910185Z","kind":"requirement","key":"tested","type":"operation.succeeded","subject":23,"message":"Preparing the worktrees: done","by":null}');
INSERT INTO events VALUES (150, '{"id":0,"at":"2027-01-02T14:19:52.171372508Z","kind":"requirement","key":"tested","type":"approval.answered","subject":3,"message":"Choose the final designs: answered {\"requirement_design_id\":14,\"technical_design_id\":15}","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (151, '{"id":0,"at":"2027-01-02T14:19:52.171372508Z","kind":"requirement","key":"tested","type":"requirement.finalized","subject":null,"message":"The designs are final","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (152, '{"id":0,"at":"2027-01-02T14:19:52.171372508Z","kind":"requirement","key":"tested","type":"operation.started","subject":24,"message":"Preparing the worktrees","by":null}');
INSERT INTO events VALUES (153, '{"id":0,"at":"2027-01-02T14:19:52.251363366Z","kind":"requirement","key":"tested","type":"operation.succeeded","subject":24,"message":"Preparing the worktrees: done","by":null}');
INSERT INTO events VALUES (154, '{"id":0,"at":"2027-01-02T14:19:52.251363366Z","kind":"requirement","key":"tested","type":"job.queued","subject":15,"message":"Queued the plan job","by":null}');
INSERT INTO events VALUES (155, '{"id":0,"at":"2027-01-02T14:19:52.262926208Z","kind":"requirement","key":"tested","type":"job.started","subject":15,"message":"scripted started the plan job","by":null}');
INSERT INTO events VALUES (156, '{"id":0,"at":"2027-01-02T14:19:52.415978832Z","kind":"requirement","key":"tested","type":"job.succeeded","subject":15,"message":"scripted finished the plan job","by":null}');
INSERT INTO events VALUES (157, '{"id":0,"at":"2027-01-02T14:19:52.415978832Z","kind":"requirement","key":"tested","type":"artifact.created","subject":17,"message":"Saved implementation plan v1","by":null}');
INSERT INTO events VALUES (158, '{"id":0,"at":"2027-01-02T14:19:52.415978832Z","kind":"requirement","key":"tested","type":"job.queued","subject":16,"message":"Queued the implement job","by":null}');
INSERT INTO events VALUES (159, '{"id":0,"at":"2027-01-02T14:19:52.430324021Z","kind":"requirement","key":"tested","type":"job.started","subject":16,"message":"scripted started the implement job of step s1","by":null}');
INSERT INTO events VALUES (160, '{"id":0,"at":"2027-01-02T14:19:52.50680521Z","kind":"requirement","key":"tested","type":"job.succeeded","subject":16,"message":"scripted finished the implement job","by":null}');
INSERT INTO events VALUES (161, '{"id":0,"at":"2027-01-02T14:19:52.50680521Z","kind":"requirement","key":"tested","type":"operation.started","subject":25,"message":"Committing and checking","by":null}');
INSERT INTO events VALUES (162, '{"id":0,"at":"2027-01-02T14:19:52.711671754Z","kind":"requirement","key":"tested","type":"operation.succeeded","subject":25,"message":"Committing and checking: done","by":null}');
INSERT INTO events VALUES (163, '{"id":0,"at":"2027-01-02T14:19:52.711671754Z","kind":"requirement","key":"tested","type":"job.queued","subject":17,"message":"Queued the step review job","by":null}');
INSERT INTO events VALUES (164, '{"id":0,"at":"2027-01-02T14:19:52.727881253Z","kind":"requirement","key":"tested","type":"job.started","subject":17,"message":"scripted started the step review job of step s1","by":null}');
INSERT INTO events VALUES (165, '{"id":0,"at":"2027-01-02T14:19:52.890336655Z","kind":"requirement","key":"tested","type":"job.succeeded","subject":17,"message":"scripted finished the step review job","by":null}');
INSERT INTO events VALUES (166, '{"id":0,"at":"2027-01-02T14:19:52.890336655Z","kind":"requirement","key":"tested","type":"artifact.created","subject":18,"message":"Saved step review v1: passed","by":null}');
INSERT INTO events VALUES (167, '{"id":0,"at":"2027-01-02T14:19:52.890336655Z","kind":"requirement","key":"tested","type":"artifact.created","subject":19,"message":"Saved implementation report v1","by":null}');
INSERT INTO events VALUES (168, '{"id":0,"at":"2027-01-02T14:19:52.890336655Z","kind":"requirement","key":"tested","type":"job.queued","subject":18,"message":"Queued the final review job","by":null}');
INSERT INTO events VALUES (169, '{"id":0,"at":"2027-01-02T14:19:52.921551505Z","kind":"requirement","key":"tested","type":"job.started","subject":18,"message":"scripted started the final review job","by":null}');
INSERT INTO events VALUES (170, '{"id":0,"at":"2027-01-02T14:19:53.0889973Z","kind":"requirement","key":"tested","type":"job.succeeded","subject":18,"message":"scripted finished the final review job","by":null}');
INSERT INTO events VALUES (171, '{"id":0,"at":"2027-01-02T14:19:53.0889973Z","kind":"requirement","key":"tested","type":"artifact.created","subject":20,"message":"Saved implementation review v1: passed","by":null}');
INSERT INTO events VALUES (172, '{"id":0,"at":"2027-01-02T14:19:53.0889973Z","kind":"requirement","key":"tested","type":"operation.started","subject":26,"message":"Pushing the feature branches","by":null}');
INSERT INTO events VALUES (173, '{"id":0,"at":"2027-01-02T14:19:53.327671637Z","kind":"requirement","key":"tested","type":"operation.succeeded","subject":26,"message":"Pushing the feature branches: done","by":null}');
INSERT INTO events VALUES (174, '{"id":0,"at":"2027-01-02T14:19:53.327671637Z","kind":"requirement","key":"tested","type":"operation.started","subject":27,"message":"Removing the worktrees","by":null}');
INSERT INTO events VALUES (175, '{"id":0,"at":"2027-01-02T14:19:53.41089153Z","kind":"requirement","key":"tested","type":"requirement.finished","subject":null,"message":"Finished: committed, pushed and cleaned up","by":null}');
INSERT INTO events VALUES (176, '{"id":0,"at":"2027-01-02T14:19:53.41089153Z","kind":"requirement","key":"tested","type":"operation.succeeded","subject":27,"message":"Removing the worktrees: done","by":null}');
INSERT INTO events VALUES (177, '{"id":0,"at":"2027-01-02T14:19:53.41089153Z","kind":"release","key":"tested","type":"release.created","subject":null,"message":"Created the release tested: Add tested","by":null}');
INSERT INTO events VALUES (178, '{"id":0,"at":"2027-01-02T14:19:53.41089153Z","kind":"requirement","key":"tested","type":"requirement.joined","subject":null,"message":"tested joined the release tested","by":null}');
INSERT INTO events VALUES (179, '{"id":0,"at":"2027-01-02T14:19:53.41089153Z","kind":"release","key":"tested","type":"operation.started","subject":28,"message":"Integrating","by":null}');
INSERT INTO events VALUES (180, '{"id":0,"at":"2027-01-02T14:19:53.652122236Z","kind":"release","key":"tested","type":"operation.progress","subject":28,"message":"app: merging tested (1 of 1)","by":null}');
INSERT INTO events VALUES (181, '{"id":0,"at":"2027-01-02T14:19:53.756266862Z","kind":"release","key":"tested","type":"release.integrated","subject":null,"message":"Integrated","by":null}');
INSERT INTO events VALUES (182, '{"id":0,"at":"2027-01-02T14:19:53.756266862Z","kind":"release","key":"tested","type":"operation.succeeded","subject":28,"message":"Integrating: done","by":null}');
INSERT INTO events VALUES (183, '{"id":0,"at":"2027-01-02T14:19:53.756266862Z","kind":"release","key":"tested","type":"test_run.started","subject":3,"message":"Test run 3 started","by":null}');
INSERT INTO events VALUES (184, '{"id":0,"at":"2027-01-02T14:19:53.756266862Z","kind":"release","key":"tested","type":"operation.started","subject":29,"message":"Running the tests","by":null}');
INSERT INTO events VALUES (185, '{"id":0,"at":"2027-01-02T14:19:53.839592833Z","kind":"release","key":"tested","type":"operation.progress","subject":29,"message":"app: running the tests","by":null}');
INSERT INTO events VALUES (186, '{"id":0,"at":"2027-01-02T14:19:54.000264232Z","kind":"release","key":"tested","type":"test_run.result","subject":3,"message":"app: `sh test.sh` passed","by":null}');
INSERT INTO events VALUES (187, '{"id":0,"at":"2027-01-02T14:19:54.000264232Z","kind":"release","key":"tested","type":"operation.succeeded","subject":29,"message":"Running the tests: done","by":null}');
INSERT INTO events VALUES (188, '{"id":0,"at":"2027-01-02T14:19:54.000264232Z","kind":"release","key":"tested","type":"job.queued","subject":19,"message":"Queued the test job","by":null}');
INSERT INTO events VALUES (189, '{"id":0,"at":"2027-01-02T14:19:54.016167741Z","kind":"release","key":"tested","type":"job.started","subject":19,"message":"scripted started the test job","by":null}');
INSERT INTO events VALUES (190, '{"id":0,"at":"2027-01-02T14:19:54.122737644Z","kind":"release","key":"tested","type":"job.succeeded","subject":19,"message":"scripted finished the test job","by":null}');
INSERT INTO events VALUES (191, '{"id":0,"at":"2027-01-02T14:19:54.122737644Z","kind":"release","key":"tested","type":"artifact.created","subject":21,"message":"Saved test report v1: passed","by":null}');
INSERT INTO events VALUES (192, '{"id":0,"at":"2027-01-02T14:19:54.122737644Z","kind":"release","key":"tested","type":"test_run.passed","subject":3,"message":"Test run 3 passed","by":null}');
INSERT INTO events VALUES (193, '{"id":0,"at":"2027-01-02T14:19:54.122737644Z","kind":"release","key":"tested","type":"operation.started","subject":30,"message":"Checking that it can be published","by":null}');
INSERT INTO events VALUES (194, '{"id":0,"at":"2027-01-02T14:19:54.191850519Z","kind":"release","key":"tested","type":"approval.opened","subject":4,"message":"Confirm the publish","by":null}');
INSERT INTO events VALUES (195, '{"id":0,"at":"2027-01-02T14:19:54.191850519Z","kind":"release","key":"tested","type":"operation.succeeded","subject":30,"message":"Checking that it can be published: done","by":null}');
INSERT INTO events VALUES (196, '{"id":0,"at":"2027-01-02T14:19:54.205392092Z","kind":"notification","key":"5","type":"notification.raised","subject":5,"message":"Confirm the publish","by":null}');
INSERT INTO events VALUES (197, '{"id":0,"at":"2027-01-02T14:19:54.483372308Z","kind":"requirement","key":"manual","type":"requirement.submitted","subject":null,"message":"Submitted: By hand","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (198, '{"id":0,"at":"2027-01-02T14:19:54.483372308Z","kind":"requirement","key":"manual","type":"operation.started","subject":31,"message":"Preparing the worktrees","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (199, '{"id":0,"at":"2027-01-02T14:19:54.730435912Z","kind":"requirement","key":"manual","type":"operation.succeeded","subject":31,"message":"Preparing the worktrees: done","by":null}');
INSERT INTO events VALUES (200, '{"id":0,"at":"2027-01-02T14:19:54.855178653Z","kind":"requirement","key":"dropped","type":"requirement.submitted","subject":null,"message":"Submitted: Dropped","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (201, '{"id":0,"at":"2027-01-02T14:19:54.934210506Z","kind":"requirement","key":"dropped","type":"requirement.cancelled","subject":null,"message":"Cancelled: Not needed","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (202, '{"id":0,"at":"2027-01-02T14:19:54.997304894Z","kind":"chat","key":"1","type":"chat.created","subject":null,"message":"Opened","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (203, '{"id":0,"at":"2027-01-02T14:19:55.059326026Z","kind":"chat","key":"1","type":"job.queued","subject":20,"message":"Queued the chat job","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (204, '{"id":0,"at":"2027-01-02T14:19:55.064070134Z","kind":"chat","key":"1","type":"job.started","subject":20,"message":"scripted started the chat job","by":null}');
INSERT INTO events VALUES (205, '{"id":0,"at":"2027-01-02T14:19:55.12299383Z","kind":"chat","key":"1","type":"job.succeeded","subject":20,"message":"scripted finished the chat job","by":null}');
INSERT INTO events VALUES (206, '{"id":0,"at":"2027-01-02T14:19:55.187872747Z","kind":"requirement","key":"waiting","type":"requirement.submitted","subject":null,"message":"Submitted: Add waiting","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (207, '{"id":0,"at":"2027-01-02T14:19:55.306146635Z","kind":"requirement","key":"waiting","type":"requirement.accepted","subject":null,"message":"Accepted; the analysis starts","by":{"who":"cli","device":null,"address":null}}');
INSERT INTO events VALUES (208, '{"id":0,"at":"2027-01-02T14:19:55.306146635Z","kind":"requirement","key":"waiting","type":"operation.started","subject":32,"message":"Preparing the worktrees","by":null}');
INSERT INTO events VALUES (209, '{"id":0,"at":"2027-01-02T14:19:55.614310042Z","kind":"requirement","key":"waiting","type":"operation.started","subject":33,"message":"Testing the target by itself","by":null}');
INSERT INTO events VALUES (210, '{"id":0,"at":"2027-01-02T14:19:55.614310042Z","kind":"requirement","key":"waiting","type":"operation.succeeded","subject":32,"message":"Preparing the worktrees: done","by":null}');
INSERT INTO events VALUES (211, '{"id":0,"at":"2027-01-02T14:19:55.614310042Z","kind":"requirement","key":"waiting","type":"job.queued","subject":21,"message":"Queued the analysis job","by":null}');
INSERT INTO events VALUES (212, '{"id":0,"at":"2027-01-02T14:19:55.630421995Z","kind":"requirement","key":"waiting","type":"job.started","subject":21,"message":"scripted started the analysis job","by":null}');
INSERT INTO events VALUES (213, '{"id":0,"at":"2027-01-02T14:19:55.637918Z","kind":"requirement","key":"waiting","type":"operation.succeeded","subject":33,"message":"Testing the target by itself: done","by":null}');
INSERT INTO events VALUES (214, '{"id":0,"at":"2027-01-02T14:19:55.792724798Z","kind":"requirement","key":"waiting","type":"job.interrupted","subject":21,"message":"scripted has reached its usage limit, until 2999-01-01T00:00:00Z","by":null}');
INSERT INTO events VALUES (215, '{"id":0,"at":"2027-01-02T14:19:55.810158269Z","kind":"requirement","key":"waiting","type":"job.waiting","subject":21,"message":"Waits until 2999-01-01T00:00:00Z for the usage limit of scripted to reset","by":null}');
INSERT INTO receipts VALUES ('226e786d-63b4-4a3d-a8d8-dec8bb716189', 'ef65eedb499c98735339557dd29a8ff8a4fa8fd1622fe913d3271fcb41dd2e95', 1798899595, '{"owner":{"kind":"chat","key":"1"},"operation":null,"artifact":null,"run":null,"job":20}');
INSERT INTO receipts VALUES ('22e70739-9a85-4c3f-bb0a-8b40cbd48e76', 'b6d28364fa6e5afded16e651ee1fe6c36d56097e5e2ef1440bffbb5744199c34', 1798899590, '{"owner":{"kind":"release","key":"shipped"},"operation":19,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('2a20e787-b698-4a8d-a845-3e4f8f1b42cd', 'f3f92431e6ba14a0dec99bfe30bab0264bf30c8d323be052bd4452ca36455e8e', 1798899583, '{"owner":{"kind":"requirement","key":"shipped"},"operation":1,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('3072aa54-17b3-4e39-88da-562464357aba', 'cd7019b6b5ad8de12563980b53cfbbfb7bd81de6a4ab628e92d85ffe4302c0e1', 1798899594, '{"owner":{"kind":"requirement","key":"dropped"},"operation":null,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('3670e978-554c-4734-a71e-59b137ff7054', '0ceba9abf05085aa445cb7368395164ff5af2251eb9fbd09a12902077a537ff9', 1798899595, '{"owner":{"kind":"requirement","key":"waiting"},"operation":null,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('41cc584f-27d0-4b74-8d7f-8c992722dd86', 'cfb57e5b189e13d2b28b0fc66301b59ef8ff634512ed1b43c7d7d346cb12d6c1', 1798899591, '{"owner":{"kind":"requirement","key":"tested"},"operation":null,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('45978cc4-f114-4845-9971-5fa8cfdd0c52', '3a62d6cbcad7a428cf2405df404faed19e93718b1b8f12b76fa0c8dd676f5d1d', 1798899592, '{"owner":{"kind":"requirement","key":"tested"},"operation":24,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('6e307cf0-572a-42cf-84fe-11e501a7beff', '850fdf64ff91b71d447cd3a2a2fc0a463f1348d7e29e0539acdb238cfd5f2b45', 1798899583, '{"owner":{"kind":"requirement","key":"shipped"},"operation":null,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('81a35a2d-5adb-4cc9-bc12-651b9b18c587', 'f848a077ab57a80ce10a3d09edad16fc9567ece7b0279b2e67a8d5d6385b67c3', 1798899584, '{"owner":{"kind":"requirement","key":"shipped"},"operation":4,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('9d7aac2f-2bbb-4b2f-a466-2c9c7154a984', '2cfc2a0108a8a0b05f841986f904b4f03d725f022ec8ec9d8d198bc813d608f4', 1798899594, '{"owner":{"kind":"requirement","key":"dropped"},"operation":null,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('9d8e2d9e-9c49-420c-b1d2-2149d9b95970', 'a2b8280862cc1c19aed356a857105cd632bb04e349c3396f2cbfe02ad22c12eb', 1798899591, '{"owner":{"kind":"requirement","key":"tested"},"operation":21,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('a6b57e2d-ebe3-4f37-b361-fc02805f8d9a', '3e51e6da4db495c85ddceb50a7cf531cf6fad902532864be781b2b42c1487c57', 1798899583, 'null');
INSERT INTO receipts VALUES ('ad831a57-5a48-4c86-87c4-1783579c33df', '5cd5239a09fb476065cffff101fe85a5c6d21629bb537b3bf41ea98e3d800e93', 1798899583, '{"id":1,"name":"sketch.txt","type":"text","bytes":8,"sha256":"ed8c9c9fbc8686f3dd080b479e285c011bac096fe2245ce055a51fcb03c2cc09"}');
INSERT INTO receipts VALUES ('b3789857-93d7-4447-8fb5-bd724c672ab2', '14eea05c0e28deb3891bb3c54100a2025c32222675af595d734bcf46f34e6d47', 1798899594, '{"owner":{"kind":"requirement","key":"manual"},"operation":31,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('d374424f-fab7-4a4c-a914-2e9f02286a34', '6fe743cbb8ea8425a706e818baffbd24ed6758ff9b6bcab5b2365eac44f81752', 1798899594, '{"owner":{"kind":"chat","key":"1"},"operation":null,"artifact":null,"run":null,"job":null}');
INSERT INTO receipts VALUES ('e832a1d6-391a-4586-8e31-2c09ba82d234', '58bb7c8664e9e7578e73adbbe9a727d1eec66743469871976f28ea6dee95f92c', 1798899583, 'null');
INSERT INTO receipts VALUES ('ecd5d726-c394-4739-9c72-3096bd853380', '94cc8a3268e31e5b55adbbbce7de7bc420f4516f1e0de929a2c0fb862f45545b', 1798899595, '{"owner":{"kind":"requirement","key":"waiting"},"operation":32,"artifact":null,"run":null,"job":null}');
INSERT INTO tallies VALUES (0, 'backlog', 'active', 'idle', 'pending_acceptance', 0);
INSERT INTO tallies VALUES (0, 'closed', 'cancelled', 'idle', 'pending_acceptance', 1);
INSERT INTO tallies VALUES (0, 'closed', 'completed', 'idle', 'released', 1);
INSERT INTO tallies VALUES (0, 'design', 'active', 'queued', 'analyzing', 1);
INSERT INTO tallies VALUES (0, 'design', 'active', 'running', 'analyzing', 0);
INSERT INTO tallies VALUES (0, 'design', 'active', 'waiting_user_input', 'analysis_completed', 0);
INSERT INTO tallies VALUES (0, 'development', 'active', 'idle', '', 1);
INSERT INTO tallies VALUES (0, 'development', 'active', 'queued', 'developing', 0);
INSERT INTO tallies VALUES (0, 'development', 'active', 'queued', 'pending_development', 0);
INSERT INTO tallies VALUES (0, 'development', 'active', 'running', '', 0);
INSERT INTO tallies VALUES (0, 'development', 'active', 'running', 'developing', 0);
INSERT INTO tallies VALUES (0, 'development', 'active', 'running', 'pending_development', 0);
INSERT INTO tallies VALUES (0, 'development', 'cleanup_pending', 'running', 'developing', 0);
INSERT INTO tallies VALUES (0, 'release', 'ready', 'queued', 'testing', 0);
INSERT INTO tallies VALUES (0, 'release', 'ready', 'running', 'development_completed', 0);
INSERT INTO tallies VALUES (0, 'release', 'ready', 'running', 'releasing', 0);
INSERT INTO tallies VALUES (0, 'release', 'ready', 'running', 'testing', 0);
INSERT INTO tallies VALUES (0, 'release', 'ready', 'running', 'testing_completed', 0);
INSERT INTO tallies VALUES (0, 'release', 'ready', 'waiting_user_input', 'pending_release', 1);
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
COMMIT;
