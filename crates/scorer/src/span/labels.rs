//! Label names as numbers, so that a span costs no allocation.

use foldhash::HashMap;

use crate::Problems;
use crate::problem::quoted;
use crate::settings::suggestion;

/// A position in one side's [`Labels`].
pub(crate) type LabelId = u32;

/// Each label has its own columns of statistics and its row in the score table.
const MOST_LABELS: usize = 100_000;

/// What the scorer's table says about labels.
#[derive(Clone, Debug, Default)]
pub(crate) struct LabelRules {
    /// With a list, any other label that is not ignored is refused.
    pub declared: Option<Vec<String>>,
    /// Read, but not scored.
    pub ignored: Vec<String>,
}

/// The ignored labels, the declared ones, then any others that one side uses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    names: Vec<String>,
    ids: HashMap<String, LabelId>,
    /// The first label of each spelling in lower case.
    caseless: HashMap<String, LabelId>,
    ignored: usize,
    closed: bool,
    refusals: usize,
}

impl Labels {
    pub fn new(rules: &LabelRules) -> Self {
        let mut labels = Self::default();
        rules.ignored.iter().for_each(|name| _ = labels.insert(name));
        labels.ignored = labels.names.len();
        rules.declared.iter().flatten().for_each(|name| _ = labels.insert(name));
        labels.closed = rules.declared.is_some();
        labels
    }

    fn insert(&mut self, name: &str) -> LabelId {
        *self.ids.entry(name.to_owned()).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.names.len() as LabelId - 1
        })
    }

    /// The label's number, or why it is refused.
    #[inline]
    pub fn id(&mut self, name: &str) -> Result<LabelId, String> {
        match self.ids.get(name) {
            Some(&id) => Ok(id),
            None => self.first_use(name),
        }
    }

    fn first_use(&mut self, name: &str) -> Result<LabelId, String> {
        let listed = if self.closed { self.names.len() } else { self.ignored };
        if let Some(id) = self.names[..listed].iter().position(|known| same_but_for_case(known, name)) {
            self.ids.insert(name.to_owned(), id as LabelId);
            return Ok(id as LabelId);
        }
        if self.closed {
            // Only the first problems are listed, and a hint costs a comparison with every label.
            self.refusals += 1;
            let known = self.scored().map(|(_, name)| name);
            let hint = if self.refusals > Problems::CAP { String::new() } else { suggestion(name, known) };
            return Err(format!("{} is not a label of this task; {hint}", quoted(name)));
        }
        match name.len() {
            0 => Err("the label is empty".to_owned()),
            _ if self.names.len() >= MOST_LABELS => {
                Err(format!("there are more than {MOST_LABELS} different labels"))
            }
            _ => Ok(self.insert(name)),
        }
    }

    /// A number that labels share if they differ only in letter case, unless the task lists them apart.
    pub fn family(&mut self, id: LabelId) -> LabelId {
        if self.closed {
            return id;
        }
        *self.caseless.entry(self.names[id as usize].to_lowercase()).or_insert(id)
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn is_scored(&self, id: LabelId) -> bool {
        id as usize >= self.ignored
    }

    pub fn scored(&self) -> impl Iterator<Item = (LabelId, &str)> {
        (0..).zip(self.names.iter().map(String::as_str)).skip(self.ignored)
    }
}

fn same_but_for_case(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}
