//! Tries every route and method as six kinds of people. A route that no rule covers fails the test.

use axum::http::{Method, StatusCode, header};
use serde_json::json;
use tallyard::store::users::Role;

use self::Person::{Admin, Organizer, OtherOrganizer, OtherTeam, Participant, Visitor};
use crate::support::corpus::{self, DEFINITION};
use crate::support::routes::addresses;
use crate::support::{COMPETITION, Client, OPEN, Reply, TestApp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Person {
    Visitor,
    /// In the team that made every submission.
    Participant,
    OtherTeam,
    /// Also a judge of this competition.
    OtherOrganizer,
    Organizer,
    Admin,
}

const ANYONE: &[Person] = &[Visitor, Participant, OtherTeam, OtherOrganizer, Organizer, Admin];
const LOGGED_IN: &[Person] = &[Participant, OtherTeam, OtherOrganizer, Organizer, Admin];
const TEAMS: &[Person] = &[Participant, OtherTeam];
const TEAMS_AND_ORGANIZERS: &[Person] = &[Participant, OtherTeam, Organizer, Admin];
const OWNER: &[Person] = &[Participant];
const OWNER_AND_ORGANIZERS: &[Person] = &[Participant, Organizer, Admin];
const ORGANIZERS: &[Person] = &[Organizer, Admin];
const CREATORS: &[Person] = &[OtherOrganizer, Organizer, Admin];
const JUDGES: &[Person] = &[OtherOrganizer];
const ADMINS: &[Person] = &[Admin];

/// Methods, addresses, and who gets in. The first rule that fits decides. In an address, `*` is any one
/// segment, and a final `**` is any number of them.
const RULES: &[(&str, &str, &[Person])] = &[
    // The API.
    ("GET", "/api/v1/openapi.json", ANYONE),
    ("POST", "/api/v1/users", ANYONE),
    ("POST", "/api/v1/tokens", ANYONE),
    ("POST", "/api/v1/resets/**", ANYONE),
    ("*", "/api/v1/me/**", LOGGED_IN),
    ("*", "/api/v1/admin/**", ADMINS),
    ("GET", "/api/v1/competitions", ANYONE),
    ("GET", "/api/v1/competitions/*", ANYONE),
    ("PUT", "/api/v1/competitions/*", ORGANIZERS),
    ("POST", "/api/v1/imports", CREATORS),
    ("*", "/api/v1/competitions/*/manage/**", ORGANIZERS),
    ("*", "/api/v1/competitions/*/judging/**", JUDGES),
    ("*", "/api/v1/competitions/*/revisions/**", ORGANIZERS),
    ("GET", "/api/v1/competitions/*/announcements", ANYONE),
    ("GET", "/api/v1/competitions/*/data", TEAMS_AND_ORGANIZERS),
    ("POST", "/api/v1/competitions/*/teams", LOGGED_IN),
    ("PUT", "/api/v1/competitions/*/team", LOGGED_IN),
    ("*", "/api/v1/competitions/*/team/**", TEAMS),
    ("POST", "/api/v1/competitions/*/phases/*/release", ORGANIZERS),
    ("POST", "/api/v1/competitions/*/phases/*/submissions", LOGGED_IN),
    ("GET", "/api/v1/competitions/*/phases/*/quota", TEAMS),
    ("*", "/api/v1/competitions/*/phases/*/active/**", TEAMS),
    ("GET", "/api/v1/competitions/*/phases/*/data/*/gold", ORGANIZERS),
    ("GET", "/api/v1/competitions/*/phases/*/data/*/*", TEAMS_AND_ORGANIZERS),
    ("GET", "/api/v1/competitions/*/phases/*/leaderboards/**", ANYONE),
    ("GET", "/api/v1/competitions/*/phases/*/overall/**", ANYONE),
    ("GET", "/api/v1/competitions/*/phases/*/participation/**", ANYONE),
    ("GET", "/api/v1/competitions/*/phases/*/analysis/*/missed", ORGANIZERS),
    ("GET", "/api/v1/competitions/*/phases/*/analysis/*/entries/*/errors", ORGANIZERS),
    ("GET", "/api/v1/competitions/*/phases/*/analysis/**", ANYONE),
    ("GET", "/api/v1/submissions/**", OWNER_AND_ORGANIZERS),
    ("POST", "/api/v1/submissions/*/entries/**", OWNER),
    // Codabench's calls. A final slash makes one more segment, which is empty.
    ("POST", "/api/api-token-auth/**", ANYONE),
    ("GET", "/api/competitions/**", ANYONE),
    ("GET", "/api/phases/*/get_leaderboard/**", ANYONE),
    ("GET", "/api/can_make_submission/**", LOGGED_IN),
    ("*", "/api/datasets/**", LOGGED_IN),
    ("PUT", "/api/storage/**", ANYONE),
    ("*", "/api/submissions", LOGGED_IN),
    ("*", "/api/submissions/", LOGGED_IN),
    ("GET", "/api/submissions/**", OWNER_AND_ORGANIZERS),
    // Pages.
    ("GET", "/", ANYONE),
    ("GET", "/healthz", ANYONE),
    ("GET", "/readyz", ANYONE),
    ("GET", "/static/*", ANYONE),
    ("*", "/login", ANYONE),
    ("*", "/login/oidc/**", ANYONE),
    ("*", "/reset/**", ANYONE),
    ("*", "/logout", ANYONE),
    ("*", "/signup", ANYONE),
    ("*", "/setup/*", ANYONE),
    ("GET", "/reference", ANYONE),
    ("*", "/new/**", CREATORS),
    ("*", "/account/**", LOGGED_IN),
    ("*", "/admin/**", ADMINS),
    ("*", "/c/*/manage/**", ORGANIZERS),
    ("*", "/c/*/judging/**", JUDGES),
    ("GET", "/c/*", ANYONE),
    ("GET", "/c/*/pages/*", ANYONE),
    ("GET", "/c/*/terms", ANYONE),
    ("GET", "/c/*/rules", ANYONE),
    ("GET", "/c/*/data", ANYONE),
    ("GET", "/c/*/leaderboards/**", ANYONE),
    ("GET", "/c/*/analysis/*/*/missed", ORGANIZERS),
    ("GET", "/c/*/analysis/**", ANYONE),
    ("GET", "/c/*/submit/**", ANYONE),
    ("POST", "/c/*/submit/*", LOGGED_IN),
    ("GET", "/c/*/submissions", TEAMS),
    ("*", "/c/*/active/**", TEAMS),
    ("GET", "/c/*/team", ANYONE),
    ("POST", "/c/*/team", LOGGED_IN),
    ("POST", "/c/*/team/join", LOGGED_IN),
    ("POST", "/c/*/team/*", TEAMS),
    ("GET", "/c/*/announcements", ANYONE),
    ("GET", "/c/*/announcements.atom", ANYONE),
    ("GET", "/submissions/**", OWNER_AND_ORGANIZERS),
    ("POST", "/submissions/**", OWNER),
];

fn fits(pattern: &str, address: &str) -> bool {
    let mut segments = address.split('/');
    for wanted in pattern.split('/') {
        if wanted == "**" {
            return true;
        }
        if !segments.next().is_some_and(|segment| wanted == "*" || wanted == segment) {
            return false;
        }
    }
    segments.next().is_none()
}

fn allowed(method: &Method, address: &str) -> Option<&'static [Person]> {
    let rule = RULES
        .iter()
        .find(|(methods, pattern, _)| (*methods == "*" || method == methods) && fits(pattern, address));
    rule.map(|(.., people)| *people)
}

struct Cast {
    _test: TestApp,
    /// In the order of [`ANYONE`].
    clients: [Client; 6],
}

impl Cast {
    async fn new() -> Self {
        let test = TestApp::new().await;
        let definition = format!("terms = \"terms.md\"\npublic = \"public\"\n{DEFINITION}");
        let folder = corpus::merged([
            corpus::competition(&definition),
            corpus::file("public/train.txt", "Training data"),
        ]);
        let organizer = test.host(&folder).await;
        let (participant, other_team) = (test.team("red").await, test.team("blue").await);
        for seed in 1..=4 {
            participant.submit(OPEN, &corpus::all(seed)).await;
        }
        test.score().await;
        let news = json!({"title": "News", "markdown": "Text"});
        organizer
            .post(&format!("{COMPETITION}/manage/announcements"), news)
            .await
            .expect(StatusCode::CREATED);
        let other_organizer = test.user("other organizer", Role::Organizer).await;
        let other = corpus::competition(&DEFINITION.replace("\"terms\"", "\"other\""));
        other_organizer.put_zip("/api/v1/competitions/other", &other).await.expect(StatusCode::CREATED);
        organizer
            .post(&format!("{COMPETITION}/manage/judges"), json!({"name": "other organizer"}))
            .await
            .done();
        let admin = test.user("admin", Role::Admin).await;
        Self {
            clients: [test.visitor.clone(), participant, other_team, other_organizer, organizer, admin],
            _test: test,
        }
    }

    async fn ask(&self, person: Person, method: &Method, address: &str) -> Reply {
        let (content_type, body) = match address.starts_with("/api/") {
            true => ("application/json", "{}"),
            false => ("application/x-www-form-urlencoded", ""),
        };
        self.clients[person as usize].send(method.clone(), address, content_type, body).await
    }
}

fn is_turned_away(reply: &Reply, address: &str) -> bool {
    let leads_to_login =
        reply.headers.get(header::LOCATION).is_some_and(|place| place.as_bytes().starts_with(b"/login"));
    // Another team's submission is answered like one that does not exist.
    let is_concealed = reply.status == 404
        && fits("/submissions/**", address.trim_start_matches("/api").trim_start_matches("/v1"));
    matches!(reply.status.as_u16(), 401 | 403) || leads_to_login || is_concealed
}

/// A lone button's refusal is a notice on the page that it leads back to.
fn complaint(reply: &Reply) -> Option<&[u8]> {
    let mut cookies = reply.headers.get_all(header::SET_COOKIE).iter().map(|cookie| cookie.as_bytes());
    cookies.find(|cookie| cookie.starts_with(b"tallyard_notice=bad"))
}

/// Those who got in and should not have, or the reverse.
fn misjudged<'a>(
    replies: &'a [(Person, Reply)],
    allowed: &[Person],
    address: &str,
) -> Vec<&'a (Person, Reply)> {
    let insiders = replies.iter().filter(|(person, _)| allowed.contains(person));
    let heard_inside: Vec<&[u8]> = insiders.filter_map(|(_, reply)| complaint(reply)).collect();
    let is_right = |person: &Person, reply: &Reply| match allowed.contains(person) {
        true => !is_turned_away(reply, address) && !reply.status.is_server_error(),
        false => {
            is_turned_away(reply, address)
                || complaint(reply).is_some_and(|text| !heard_inside.contains(&text))
                // Where an account is all that it takes, a visitor may learn first that the body is wrong.
                || (allowed == LOGGED_IN && reply.status == StatusCode::UNPROCESSABLE_ENTITY)
        }
    };
    replies.iter().filter(|(person, reply)| !is_right(person, reply)).collect()
}

#[tokio::test]
async fn every_route_admits_just_the_people_that_the_table_names() {
    let mut cast = Cast::new().await;
    let mut faults = Vec::new();
    let mut tried = 0;
    for path in tallyard::http::paths() {
        for method in [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE] {
            let is_reading = method == Method::GET;
            for address in addresses(&path).iter().take(if is_reading { usize::MAX } else { 1 }) {
                if cast.ask(Visitor, &method, address).await.status == StatusCode::METHOD_NOT_ALLOWED {
                    continue;
                }
                let Some(allowed) = allowed(&method, address) else {
                    faults.push(format!("{method} {address}: no rule in access.rs covers it"));
                    continue;
                };
                // Outsiders come first, while there is still something for them to spoil.
                let outsiders = ANYONE.iter().filter(|person| !allowed.contains(person));
                let mut replies = Vec::new();
                for &person in outsiders.chain(allowed) {
                    replies.push((person, cast.ask(person, &method, address).await));
                }
                tried += replies.len();
                for (person, reply) in misjudged(&replies, allowed, address) {
                    faults.push(format!("{method} {address} as {person:?}: {}", reply.status));
                }
                let has_changed = !is_reading
                    && replies
                        .iter()
                        .any(|(person, reply)| allowed.contains(person) && !reply.status.is_client_error());
                if has_changed {
                    cast = Cast::new().await;
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(tried >= ANYONE.len() * tallyard::http::paths().len());
}

#[test]
fn a_new_route_falls_under_no_rule_by_accident() {
    for address in ["/secrets", "/api/v1/secrets", "/c/terms/secrets", "/api/v1/competitions/terms/secrets"] {
        assert_eq!(allowed(&Method::GET, address), None, "{address}");
    }
    assert_eq!(allowed(&Method::DELETE, COMPETITION), None);
}
