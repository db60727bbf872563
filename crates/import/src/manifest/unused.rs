//! The platforms' settings that have no counterpart, and what to do instead.

use super::one_line;

const EXPLANATIONS: [(&[&str], &str); 21] = [
    (&["image"], "competitions have no logo here"),
    (&["queue"], "the server's own workers do the scoring"),
    (&["forum_enabled", "enable_forum"], "there is no forum; post announcements, or link to one from a page"),
    (
        &["auto_migrate_to_this_phase", "auto_migration"],
        "entries are not sent on to the next phase; teams upload again",
    ),
    (&["admin_names"], "add your colleagues under Manage, Organizers"),
    (
        &["allow_teams", "enable_teams", "allow_organizer_teams", "require_team_approval"],
        "everyone takes part as a team, which shares its quota; max_team_size limits its members",
    ),
    (
        &["can_participants_make_submissions_public", "allow_public_submissions"],
        "an upload is seen only by its team and the organizers",
    ),
    (&["anonymous_leaderboard"], "boards show the teams' names"),
    (&["disallow_leaderboard_modifying"], "a team's choices freeze when the round closes"),
    (&["enable_per_submission_metadata"], "add [[questions]] to ask about each submission"),
    (&["hide_top_three", "hide_chart", "enable_medical_image_viewer"], "the pages have no such part"),
    (&["competition_type"], "a benchmark is a competition whose phase never closes"),
    (&["url_redirect"], "link to your own site from a page"),
    (&["start_date"], "a competition starts with its first phase"),
    (
        &["max_submission_size", "participant_max_storage_use"],
        "the server has one size limit for all uploads",
    ),
    (&["delete_submissions_except_best_and_last"], "every upload is kept"),
    (
        &["ingestion_program_docker_image", "default_docker_image", "disable_custom_docker_image"],
        "participants' code is never run",
    ),
    (&["is_public"], "tasks are not shared between competitions"),
    (&["parent_phasenumber"], "each phase takes its own uploads"),
    (&["input_data"], "the platform did not offer it to participants; to do so, name it as a phase's inputs"),
    (&["solutions"], "only the solutions at the top of a version 2 manifest are read"),
];

pub fn explanation(key: &str) -> String {
    match EXPLANATIONS.iter().find(|(keys, _)| keys.contains(&key)) {
        Some((_, reason)) => format!("{key}: {reason}."),
        None => format!("{:?} is no setting in this place.", one_line(key)),
    }
}
