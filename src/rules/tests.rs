//! Drives the rules with no store, git or agent.
