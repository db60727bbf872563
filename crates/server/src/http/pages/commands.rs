//! The lines that do from a terminal or a script what the upload page does.

use crate::service::numbering;
use crate::service::visit::Visit;

pub struct Commands {
    pub tallyard: String,
    pub curl: String,
    pub python: String,
    /// What a script that was written for Codabench needs, each with its name.
    pub codabench: Vec<(String, String)>,
}

impl Commands {
    /// Slugs and ids hold only letters, digits, `-` and `_`, so they need no quoting.
    pub fn for_upload(visit: &Visit, phase: &str) -> Self {
        let (server, slug) = (&visit.app.settings.public_url, &visit.competition.slug);
        let address = format!("{server}/api/v1/competitions/{slug}/phases/{phase}/submissions?wait=true");
        let answers = |word: fn(&str) -> String| -> String {
            let required = visit.definition().questions.iter().filter(|question| question.required);
            required.map(|question| word(&question.id)).collect()
        };
        let track = |words: &'static str| if visit.definition().tracks.is_empty() { "" } else { words };
        let fields = answers(|id| format!("\"answer.{id}\": \"ANSWER\", ")) + track("\"track\": \"TRACK\", ");
        let data = match fields.strip_suffix(", ") {
            Some(fields) => format!("    data={{{fields}}},\n"),
            None => String::new(),
        };
        let mut codabench = vec![
            ("Address".to_owned(), format!("{server}/")),
            ("Competition id".to_owned(), visit.competition.id.to_string()),
            ("Phase id".to_owned(), numbering::of_phase(visit, phase).to_string()),
        ];
        let rounds = visit.rounds().filter(|view| view.round.phase == phase);
        codabench.extend(rounds.map(|view| {
            (format!("Task id of {}", view.subtask.title), numbering::of_task(&view).to_string())
        }));
        Self {
            codabench,
            tallyard: format!(
                "tallyard submit --server {server} {slug} {phase} predictions.zip{}",
                answers(|id| format!(" --answer '{id}=ANSWER'")) + track(" --track TRACK")
            ),
            curl: format!(
                "curl -H \"Authorization: Bearer $TALLYARD_TOKEN\" \\\n  -F file=@predictions.zip{} \\\n  '{address}'",
                answers(|id| format!(" --form-string 'answer.{id}=ANSWER'")) + track(" -F track=TRACK")
            ),
            python: format!(
                r#"import os, requests

answer = requests.post(
    "{address}",
    headers={{"Authorization": "Bearer " + os.environ["TALLYARD_TOKEN"]}},
    files={{"file": open("predictions.zip", "rb")}},
{data})
print(answer.json())"#
            ),
        }
    }
}
