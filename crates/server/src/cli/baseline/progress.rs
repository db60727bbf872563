//! Shows how far a long run has come: a bar on a terminal, and otherwise a line now and then.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tallyard_baselines::Progress;

const BETWEEN_LINES: Duration = Duration::from_secs(10);

pub struct Display {
    bar: ProgressBar,
    stage: Cell<&'static str>,
    last_line: Cell<Instant>,
}

impl Display {
    pub fn during<T>(work: impl FnOnce(&dyn Fn(Progress)) -> T) -> T {
        let style =
            ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style);
        let display = Self { bar, stage: Cell::new(""), last_line: Cell::new(Instant::now()) };
        let outcome = work(&|progress| display.show(progress));
        display.bar.finish_and_clear();
        outcome
    }

    fn show(&self, Progress { stage, done, total }: Progress) {
        let is_new = self.stage.replace(stage) != stage;
        if is_new || done == 1 {
            self.bar.set_message(stage);
            self.bar.set_length(total as u64);
        }
        self.bar.set_position(done as u64);
        if self.bar.is_hidden() && (is_new || self.last_line.get().elapsed() >= BETWEEN_LINES) {
            eprintln!("{stage}{}", if is_new { String::new() } else { format!(": {done} of {total}") });
            self.last_line.set(Instant::now());
        }
    }
}
