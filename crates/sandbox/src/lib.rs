//! Runs an organizer's program without network, secrets or unbounded resources.
