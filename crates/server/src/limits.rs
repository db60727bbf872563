//! Every limit of size, rate and time that the server applies.

use std::time::Duration;

use tallyard_competition::archive;

const MIB: usize = 1024 * 1024;
const MINUTE: Duration = Duration::from_secs(60);

/// How long a request waits for one of PostgreSQL's connections, or for PostgreSQL to come back.
pub const POSTGRES_CONNECTION_WAIT: Duration = Duration::from_secs(10);
/// How long one statement or commit may take, waiting for locks included.
pub const STATEMENT_TIME: Duration = MINUTE;

/// At most `hits` in each stretch of `per`.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub hits: i64,
    pub per: Duration,
}

/// What one process takes in at once.
#[derive(Clone, Copy, Debug)]
pub struct IntakeLimits {
    /// Of the files that are arriving, or waiting for memory.
    pub files_per_person: usize,
    pub bytes_per_person: usize,
    pub spool_bytes: usize,
    /// A file up to this size never waits for a larger one, nor is it refused for what others send.
    pub usual_bytes: usize,
    /// Likewise for what it unpacks to.
    pub usual_unpacked_bytes: u64,
    pub usual_memory: usize,
    pub large_memory: usize,
    /// For forms and JSON bodies that are not short.
    pub form_memory: usize,
    /// How long a whole file may wait for memory.
    pub longest_wait: Duration,
}

#[derive(Clone, Debug)]
pub struct Limits {
    pub upload_bytes: usize,
    pub upload_archive: archive::Limits,
    /// For each person: addresses for a Codabench script's file.
    pub upload_addresses: Rate,
    /// How many of them a person holds at once. A further one ends the oldest.
    pub staged_per_person: i64,
    /// Of such an address and its file.
    pub staged_lifetime: Duration,
    /// How long after its last byte such a file can still be submitted as on time.
    pub staged_grace: Duration,
    pub competition_bytes: usize,
    pub competition_archive: archive::Limits,
    pub intake: IntakeLimits,
    /// Open at once, on each port.
    pub connections: usize,
    /// How long a client may be silent: before or within a request, or by taking nothing of an answer.
    pub client_patience: Duration,
    /// From a request's last byte to the head of its answer.
    pub answer_time: Duration,
    /// How long requests and jobs in hand may take after a signal to stop.
    pub grace: Duration,
    /// For each person: uploads that were refused or changed nothing.
    pub fruitless_uploads: Rate,
    /// For each person.
    pub dry_runs: Rate,
    /// For each team: uploads whose scoring failed.
    pub scoring_failures: Rate,
    /// For one account from one address, so that a stranger cannot lock its owner out.
    pub logins_per_account_and_address: Rate,
    pub logins_per_account: Rate,
    pub logins_per_address: Rate,
    /// High enough for a class that shares one address.
    pub sign_ups_per_address: Rate,
    /// For each person: teams founded or joined.
    pub team_changes: Rate,
    pub resets_per_address: Rate,
    /// For one mail address: reset links and, counted apart, confirmation links.
    pub mails_per_recipient: Rate,
    pub confirmations_per_account: Rate,
    pub login_lifetime: Duration,
    pub mailed_reset_lifetime: Duration,
    /// Of a reset link that an admin passes on.
    pub handed_link_lifetime: Duration,
    pub confirmation_lifetime: Duration,
    /// How long a login at the OpenID Connect provider may take.
    pub sign_on_lifetime: Duration,
    /// How long a request waits for scores when asked to.
    pub longest_wait: Duration,
    /// How long the rest of a refused upload is read and thrown away, so that its sender gets the refusal.
    pub lingering: Duration,
    /// Whose entries a leaderboard reads at once, so that a long history is never whole in memory.
    pub teams_per_read: usize,
    /// Among how many rows of a leaderboard groups are found. The work grows with its square.
    pub grouped_rows: usize,
    /// The memory for entries' resamples, over all rounds.
    pub resampled_bytes: usize,
    /// How long a job stays with a worker that has stopped answering.
    pub job_lease: Duration,
    pub job_attempts: i64,
    /// How long a job may wait before the dashboard raises an alert.
    pub queue_alert: Duration,
    /// How many teams one decision may cover.
    pub teams_per_decision: usize,
    pub announcement_characters: usize,
    /// How many of the latest validation errors the dashboard groups.
    pub refusals_grouped: i64,
    /// How many uploads an export holds in memory at once, without their files.
    pub export_batch: i64,
    /// How old a file without a row must be to be removed. A younger one may be an upload on its way in.
    pub unused_file_age: Duration,
    /// Over all workers.
    pub clean_ups: Rate,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            upload_bytes: 128 * MIB,
            upload_archive: archive::Limits::default(),
            upload_addresses: Rate { hits: 300, per: 10 * MINUTE },
            staged_per_person: 10,
            staged_lifetime: 120 * MINUTE,
            staged_grace: MINUTE,
            competition_bytes: 512 * MIB,
            competition_archive: archive::Limits::competition(),
            intake: IntakeLimits {
                files_per_person: 200,
                bytes_per_person: 1024 * MIB,
                spool_bytes: 3072 * MIB,
                usual_bytes: 8 * MIB,
                usual_unpacked_bytes: 16 * MIB as u64,
                usual_memory: 32 * MIB,
                large_memory: 256 * MIB,
                form_memory: 64 * MIB,
                longest_wait: 2 * MINUTE,
            },
            connections: 10_000,
            client_patience: MINUTE,
            answer_time: 5 * MINUTE,
            grace: Duration::from_secs(20),
            fruitless_uploads: Rate { hits: 300, per: 10 * MINUTE },
            dry_runs: Rate { hits: 300, per: 10 * MINUTE },
            scoring_failures: Rate { hits: 20, per: 60 * MINUTE },
            logins_per_account_and_address: Rate { hits: 10, per: 15 * MINUTE },
            logins_per_account: Rate { hits: 100, per: 15 * MINUTE },
            logins_per_address: Rate { hits: 1000, per: 15 * MINUTE },
            sign_ups_per_address: Rate { hits: 200, per: 60 * MINUTE },
            team_changes: Rate { hits: 30, per: 60 * MINUTE },
            resets_per_address: Rate { hits: 50, per: 60 * MINUTE },
            mails_per_recipient: Rate { hits: 5, per: 60 * MINUTE },
            confirmations_per_account: Rate { hits: 10, per: 24 * 60 * MINUTE },
            login_lifetime: 30 * 24 * 60 * MINUTE,
            mailed_reset_lifetime: 60 * MINUTE,
            handed_link_lifetime: 3 * 24 * 60 * MINUTE,
            confirmation_lifetime: 7 * 24 * 60 * MINUTE,
            sign_on_lifetime: 15 * MINUTE,
            longest_wait: MINUTE,
            lingering: Duration::from_secs(30),
            teams_per_read: 100,
            grouped_rows: 100,
            resampled_bytes: 256 * MIB,
            job_lease: Duration::from_secs(6),
            job_attempts: 12,
            queue_alert: 5 * MINUTE,
            teams_per_decision: 2000,
            announcement_characters: 20_000,
            refusals_grouped: 2000,
            export_batch: 250,
            unused_file_age: 24 * 60 * MINUTE,
            clean_ups: Rate { hits: 1, per: 24 * 60 * MINUTE },
        }
    }
}
