//! An example team's active learning. It trains only on the labels that the referee hands it.

use anyhow::Context;
use tallyard_baselines::ORDER_FILE;
use tallyard_competition::{Bundle, archive};

use super::run::Run;
use crate::service::active::{self, LabelRequest, Turn};
use crate::service::upload::Upload;
use crate::service::visit::Visit;

/// Each turn's predictions are sent as the content of `upload`.
pub async fn play(
    visit: &Visit,
    bundle: &Bundle,
    run: &Run,
    sampling: &str,
    upload: &Upload,
) -> anyhow::Result<()> {
    let limits = archive::Limits::competition();
    for round in run.rounds(bundle)? {
        let (view, scorer) = (visit.round(&round.phase, &round.subtask)?, &bundle.subtask(round).scorer);
        let texts = archive::read_zip(active::texts(visit, &view).await?, &limits)?;
        let mut state = active::own_run(visit, &view).await?;
        while let Some(size) = state.size {
            let labelled = archive::read_zip(active::labels(visit, &view).await?, &limits)?;
            state = if state.turn == Turn::Choose {
                let candidates = texts.filter(|name| labelled.get(name).is_none());
                let output = run.apply(sampling, scorer, &labelled, &candidates)?;
                let order =
                    output.get(ORDER_FILE).with_context(|| format!("{sampling} orders no documents"))?;
                let documents =
                    str::from_utf8(order)?.lines().take(state.budget).map(str::to_owned).collect();
                active::ask(visit, &view, &LabelRequest { documents }).await?
            } else {
                let prediction = run.apply(&run.system, scorer, &labelled, &bundle.inputs(round))?;
                let upload = Upload { content: archive::write_zip(&prediction).into(), ..upload.clone() };
                active::predict(visit, &view, size, upload).await?.run
            };
        }
    }
    Ok(())
}
