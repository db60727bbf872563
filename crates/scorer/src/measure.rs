//! A measure's name, direction and documentation.

/// One number that a scorer reports. `docs/metrics.md` is generated from these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measure {
    pub name: String,
    pub higher_is_better: bool,
    /// It cannot be split into units, so it has no value on a part of the gold or on a resample.
    pub whole_set_only: bool,
    /// The measure that stands in for a whole-set-only one there.
    pub twin: Option<&'static str>,
    /// How it is computed, in Markdown.
    pub formula: String,
    /// What it is when a denominator is zero, in Markdown.
    pub when_empty: String,
    /// The tool that gives the same number, in Markdown.
    pub agrees_with: Option<String>,
}

impl Measure {
    pub(crate) fn new(
        name: impl Into<String>,
        formula: impl Into<String>,
        when_empty: impl Into<String>,
    ) -> Self {
        Self {
            name: name.into(),
            higher_is_better: true,
            whole_set_only: false,
            twin: None,
            formula: formula.into(),
            when_empty: when_empty.into(),
            agrees_with: None,
        }
    }

    pub(crate) fn agrees_with(self, tool: impl Into<String>) -> Self {
        Self { agrees_with: Some(tool.into()), ..self }
    }

    pub(crate) fn lower_is_better(self) -> Self {
        Self { higher_is_better: false, ..self }
    }

    pub(crate) fn whole_set_only(self, twin: &'static str) -> Self {
        Self { whole_set_only: true, twin: Some(twin), ..self }
    }
}
