//! Creating a draft from a CodaLab or Codabench bundle.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tallyard_competition::{Listing, archive};
use tallyard_import::{Imported, Options, Report};

use super::publishing::{self, Saved};
use super::visit::Organizer;
use crate::app::App;
use crate::error::{Error, Fault, Kind, Refusal, Result};
use crate::store::users::User;

/// Kept in the competition's folder, where no setting names it, so only organizers can get it.
const REPORT_FILE: &str = "import-report.json";

#[derive(Debug, Default, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ImportOptions {
    /// The name in addresses. By default, it is made from the title.
    pub slug: Option<String>,
    /// Takes a bundle that runs participants' code, as one whose participants send predictions.
    #[serde(default, deserialize_with = "crate::text::flag")]
    pub results_only: bool,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct ImportedDraft {
    #[serde(flatten)]
    pub saved: Saved,
    /// `platform`, `dates`, and the notes under `decisions`, `changes` and `left_out`.
    #[schema(value_type = Object)]
    pub report: Report,
}

/// It never replaces a competition, not even one's own.
pub async fn import(app: &App, user: &User, zip: Bytes, options: ImportOptions) -> Result<ImportedDraft> {
    publishing::ensure_may_save(app, user, None).await?;
    let options = Options {
        slug: options.slug.map(|slug| slug.trim().to_lowercase()).filter(|slug| !slug.is_empty()),
        results_only: options.results_only,
        draft: true,
        now: app.now().timestamp(),
        limits: app.limits().competition_archive,
    };
    let convert = move || -> Result<Imported> {
        let bundle = archive::read_zip(zip, &options.limits)?;
        tallyard_import::import(&bundle, &options).map_err(|problems| {
            Refusal::new(Kind::Invalid, "invalid_bundle", "The bundle was not imported.")
                .with_problems(&problems)
                .into()
        })
    };
    let Imported { slug, mut files, report } = app.compute(convert).await??;
    files.insert(REPORT_FILE, serde_json::to_vec_pretty(&report).map_err(anyhow::Error::new)?);
    match publishing::save_new(app, user, &slug, files).await {
        Ok(saved) => Ok(ImportedDraft { saved, report }),
        Err(Error::Refused(mut refusal)) if refusal.code == "invalid_competition" => {
            // With no draft to show them, the decisions are what explains the check's errors.
            refusal.detail = "The bundle was read, but what it makes does not pass the check.".to_owned();
            refusal.problems.extend(report.decisions.iter().map(|note| Fault::new(None, &note.message)));
            Err(Error::Refused(refusal))
        }
        Err(error) => Err(error),
    }
}

/// The report of an imported competition, while that is still a draft.
pub fn report(organizer: Organizer<'_>) -> Option<Report> {
    let bundle = &organizer.visit.bundle;
    let json = bundle.files().get(REPORT_FILE).filter(|_| bundle.definition.listing == Listing::Draft)?;
    serde_json::from_slice(json).ok()
}
