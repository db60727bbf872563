//! The analysis of a leaderboard and of one entry, and the items that nearly every system misses.

mod agreement;
pub mod figures;
mod marked;

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Response;
use axum::routing::get;

use self::figures::Figures;
use self::marked::{Look, Marked};
use super::frame::{self, Frame};
use super::link::Link;
use super::pager::Pager;
use super::{format, rules};
use crate::error::Result;
use crate::http::chart::Figure;
use crate::http::extract::RoundVisit;
use crate::http::routes::Routes;
use crate::service::analysis::board::{self, Analysis, AnalysisQuery};
use crate::service::analysis::entry::{self, Breakdown};
use crate::service::analysis::errors::{self, EntryErrors, ErrorsQuery, UNITS_PER_PAGE};
use crate::service::analysis::missed::{self, FEWEST_SYSTEMS, MissedItems};
use crate::service::visit::{GoldPart, RoundView, Visit};
use crate::store::ids::EntryId;

pub fn routes() -> Routes {
    Routes::default()
        .add("/c/{slug}/analysis/{phase}/{subtask}", get(show_board))
        .add("/c/{slug}/analysis/{phase}/{subtask}/missed", get(show_missed))
        .add("/c/{slug}/analysis/{phase}/{subtask}/entries/{entry}", get(show_entry))
        .add("/c/{slug}/manage/agreement", get(agreement::show_form).post(agreement::compare))
}

/// The leaderboard that a page is about, and the addresses around it.
struct Place<'a> {
    visit: &'a Visit,
    view: RoundView<'a>,
}

#[derive(Template)]
#[template(path = "analysis/board.html")]
struct BoardPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    place: &'a Place<'a>,
    subtasks: Vec<Link>,
    tracks: Vec<Link>,
    analysis: &'a Analysis,
    figures: Vec<Figure>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "analysis/entry.html")]
struct EntryPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    place: &'a Place<'a>,
    entry: &'a Breakdown,
    figures: Vec<Figure>,
    errors: Option<&'a EntryErrors>,
    query: &'a ErrorsQuery,
    /// Each file's name, and whether the list is narrowed to it.
    files: Vec<(&'a str, bool)>,
    units: Vec<Marked<'a>>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "analysis/missed.html")]
struct MissedPage<'a> {
    frame: &'a Frame,
    visit: &'a Visit,
    place: &'a Place<'a>,
    missed: &'a MissedItems,
    units: Vec<Marked<'a>>,
    pager: Pager,
}

/// An entry's charts on its submission's page.
#[derive(Template)]
#[template(path = "analysis/summary.html")]
pub struct Summary {
    figures: Vec<Figure>,
    address: String,
    shows_errors: bool,
}

async fn show_board(frame: Frame, round: RoundVisit, Query(query): Query<AnalysisQuery>) -> Result<Response> {
    let (visit, view) = (&round.visit, round.view()?);
    let offset = query.offset.unwrap_or(0);
    let analysis = board::of(visit, &view, offset).await?;
    let place = Place { visit, view };
    let link = |view: RoundView<'_>, text: &str, is_current| {
        Link::new(Place { visit, view }.page(""), text, is_current)
    };
    let mut subtasks = Vec::new();
    for other in visit.rounds_of(&view.round.phase)? {
        subtasks.push(link(
            other.in_track(Some(view.track_id()))?,
            &other.subtask.title,
            other.subtask.id == view.subtask.id,
        ));
    }
    let tracks = view
        .in_each_track()
        .filter_map(|other| Some(link(other, &other.track?.title, other.track_id() == view.track_id())))
        .collect();
    let figures = figures::of_board(&analysis, &view.subtask.scorer, &visit.definition().zone);
    let figures =
        place.downloadable(figures, "", &query.offset.map(|offset| offset.to_string()).unwrap_or_default());
    let frame = place.framed(frame);
    let pager = Pager::by_offset(&frame, offset, board::ROWS, analysis.total);
    let analysis = &analysis;
    frame.render(BoardPage {
        frame: &frame,
        visit,
        place: &place,
        subtasks,
        tracks,
        analysis,
        figures,
        pager,
    })
}

async fn show_entry(
    frame: Frame,
    round: RoundVisit,
    Path((.., id)): Path<(String, String, String, EntryId)>,
    Query(query): Query<ErrorsQuery>,
) -> Result<Response> {
    let (visit, view) = (&round.visit, round.view()?);
    let entry = entry::of(visit, &view, id).await?;
    let errors = errors::if_shown(visit, &view, id, &query).await?;
    let (place, errors) = (Place { visit, view }, errors.as_ref());
    let figures = figures::of_entry(&entry, &view.subtask.scorer, errors);
    let files = errors.into_iter().flat_map(|errors| &errors.files);
    let mut files: Vec<_> =
        files.map(|file| (file.file.as_str(), query.file.as_ref() == Some(&file.file))).collect();
    files.sort_unstable();
    let units = errors.into_iter().flat_map(|errors| &errors.units);
    let total = errors.map_or(0, |errors| errors.total);
    let frame = place.framed(frame);
    frame.render(EntryPage {
        frame: &frame,
        visit,
        place: &place,
        entry: &entry,
        figures: place.downloadable(figures, &format!("/entries/{id}"), ""),
        errors,
        query: &query,
        files,
        units: units.map(|unit| Marked::of(unit, |_| String::new())).collect(),
        pager: Pager::by_offset(&frame, query.offset.unwrap_or(0), UNITS_PER_PAGE, total).at_anchor("units"),
    })
}

async fn show_missed(
    frame: Frame,
    round: RoundVisit,
    Query(query): Query<AnalysisQuery>,
) -> Result<Response> {
    let (visit, view) = (&round.visit, round.view()?);
    let offset = query.offset.unwrap_or(0);
    let missed = missed::of(visit, &view, offset).await?;
    let units = missed.units.iter().map(|found| {
        Marked::of(&found.unit, |item| format!("{} of {}", found.missed_by[item], missed.systems))
    });
    let place = Place { visit, view };
    let frame = place.framed(frame);
    let pager = Pager::by_offset(&frame, offset, UNITS_PER_PAGE, missed.total);
    frame.render(MissedPage {
        frame: &frame,
        visit,
        place: &place,
        missed: &missed,
        units: units.collect(),
        pager,
    })
}

impl Summary {
    /// For an entry whose scores the visitor may see.
    pub async fn of(visit: &Visit, view: RoundView<'_>, id: EntryId) -> Result<Self> {
        let mut figures = figures::of_entry(&entry::of(visit, &view, id).await?, &view.subtask.scorer, None);
        // The submission's page has the matrix among its tables.
        figures.retain(|(name, _)| *name != "confusion");
        let (place, path) = (Place { visit, view }, format!("/entries/{id}"));
        Ok(Self {
            figures: place.downloadable(figures, &path, ""),
            address: place.page(&path),
            shows_errors: errors::are_shown(visit, &view),
        })
    }
}

impl Place<'_> {
    fn framed(&self, frame: Frame) -> Frame {
        frame.under(format!("/c/{}/leaderboards", self.visit.competition.slug))
    }

    fn address(&self, section: &str, rest: &str) -> String {
        let (slug, round) = (&self.visit.competition.slug, self.view.round);
        let path = format!("/c/{slug}/{section}/{}/{}{rest}", round.phase, round.subtask);
        frame::address(&path, [("track", self.view.track_id())])
    }

    fn page(&self, rest: &str) -> String {
        self.address("analysis", rest)
    }

    fn entry_page(&self, entry: &Breakdown) -> String {
        self.page(&format!("/entries/{}", entry.entry))
    }

    fn api(&self, rest: &str, offset: &str) -> String {
        let (slug, round) = (&self.visit.competition.slug, self.view.round);
        let path =
            format!("/api/v1/competitions/{slug}/phases/{}/analysis/{}{rest}", round.phase, round.subtask);
        frame::address(&path, [("track", self.view.track_id()), ("offset", offset)])
    }

    fn downloadable(&self, figures: Figures, under: &str, offset: &str) -> Vec<Figure> {
        let linked = |(name, figure): (&str, Figure)| Figure {
            download: Some(self.api(&format!("{under}/figures/{name}"), offset)),
            ..figure
        };
        figures.into_iter().map(linked).collect()
    }

    fn title(&self) -> String {
        let phase = self.visit.definition().phase(&self.view.round.phase).map(|phase| phase.title.as_str());
        let track = self.view.track.map(|track| track.title.as_str());
        let parts = [Some(self.view.subtask.title.as_str()), phase, track];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    fn part(&self) -> &'static str {
        match self.view.part() {
            GoldPart::Whole => "",
            GoldPart::Public => "Scores are on the public part of the data.",
            GoldPart::Private => "Scores are on the private part of the data.",
        }
    }

    fn score(&self, entry: &Breakdown) -> String {
        format::score(entry.scores.get(&self.view.primary().name))
    }

    fn release(&self) -> String {
        rules::release(self.visit, &self.view)
    }
}
