//! Grows a matching along augmenting paths, layer by layer as Hopcroft and Karp do.
//!
//! An augmenting path never unpairs an item, so whatever is paired by an earlier call stays paired.

use super::index::Index;
use super::{Criterion, Item};

pub(super) struct Search<'a> {
    gold: &'a [Item<'a>],
    predicted: &'a [Item<'a>],
    gold_states: Vec<State>,
    predicted_states: Vec<State>,
}

#[derive(Clone, Copy, Default)]
struct State {
    partner: Option<usize>,
    /// The item may take an exact partner only. No two such items are ever paired anew.
    protected: bool,
    set_aside: bool,
}

impl State {
    fn is_free(self) -> bool {
        self.partner.is_none() && !self.set_aside
    }
}

/// Predictions that can each be drawn once.
struct Pool<'a> {
    unprotected: Index<'a>,
    protected: Index<'a>,
}

/// A gold item on a path, and how many of its extents have nothing more to offer.
struct Step {
    gold: usize,
    exhausted: usize,
}

impl Step {
    fn to(gold: usize) -> Self {
        Self { gold, exhausted: 0 }
    }
}

impl<'a> Search<'a> {
    pub fn new(gold: &'a [Item<'a>], predicted: &'a [Item<'a>]) -> Self {
        Self {
            gold,
            predicted,
            gold_states: vec![State::default(); gold.len()],
            predicted_states: vec![State::default(); predicted.len()],
        }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&'a Item<'a>, &'a Item<'a>)> {
        let states = self.gold.iter().zip(&self.gold_states);
        states.filter_map(|(gold, state)| Some((gold, &self.predicted[state.partner?])))
    }

    pub fn grow_required(&mut self, criterion: Criterion) {
        self.grow(self.free_gold(|item| !item.optional), criterion);
    }

    pub fn grow_optional(&mut self, criterion: Criterion) {
        self.grow(self.free_gold(|item| item.optional), criterion);
    }

    /// Keeps the number of exact pairs while still letting them change partners, which
    /// alternatives make worthwhile. The protected items are König's vertex cover of the exact
    /// pairs, and what follows is the Hungarian method's second round for the weights 2 and 1.
    pub fn protect_exact_pairs(&mut self) {
        let contested = self.layers(&self.free_gold(|_| true), Criterion::Exact);
        for state in &mut self.gold_states {
            state.protected = state.partner.is_some();
        }
        for &predicted in contested.iter().flatten() {
            let state = &mut self.predicted_states[predicted];
            state.protected = true;
            if let Some(gold) = state.partner {
                self.gold_states[gold].protected = false;
            }
        }
    }

    /// Starts an empty matching among the items that are still free.
    pub fn set_pairs_aside(&mut self) {
        for state in self.gold_states.iter_mut().chain(&mut self.predicted_states) {
            *state = State { set_aside: !state.is_free(), ..State::default() };
        }
    }

    fn free_gold(&self, wanted: impl Fn(&Item) -> bool) -> Vec<usize> {
        (0..self.gold.len())
            .filter(|&gold| self.gold_states[gold].is_free() && wanted(&self.gold[gold]))
            .collect()
    }

    fn predictions(&self, wanted: impl Fn(State) -> bool) -> impl Iterator<Item = usize> {
        (0..self.predicted.len()).filter(move |&item| wanted(self.predicted_states[item]))
    }

    fn grow(&mut self, mut roots: Vec<usize>, criterion: Criterion) {
        if roots.is_empty() {
            return;
        }
        // In these orders (by start otherwise) the first round alone is optimal for plain spans.
        if matches!(criterion, Criterion::Overlap) {
            roots.sort_by_key(|&gold| self.gold[gold].end);
        }
        let mut free = self.pool(self.predictions(State::is_free), criterion);
        let mut drawn = vec![false; self.predicted.len()];
        let mut path = Vec::new();
        roots.retain(|&root| !self.augment(root, &mut free, &mut [], &mut drawn, &mut path, criterion));
        while !roots.is_empty() && self.predictions(State::is_free).next().is_some() {
            let mut layers: Vec<_> = (self.layers(&roots, criterion).into_iter())
                .map(|layer| self.pool(layer.into_iter(), criterion))
                .collect();
            drawn.fill(false);
            let before = roots.len();
            roots.retain(|&root| {
                !self.augment(root, &mut free, &mut layers, &mut drawn, &mut path, criterion)
            });
            if roots.len() == before {
                break;
            }
        }
    }

    /// The paired predictions that alternating paths reach, by their distance from `roots`.
    fn layers(&self, roots: &[usize], criterion: Criterion) -> Vec<Vec<usize>> {
        let mut paired = self.pool(self.predictions(|state| state.partner.is_some()), criterion);
        let mut drawn = vec![false; self.predicted.len()];
        let mut frontier = roots.to_vec();
        let mut layers = Vec::new();
        loop {
            let mut layer = Vec::new();
            for mut step in frontier.drain(..).map(Step::to) {
                while let Some(next) = self.draw(&mut paired, &mut step, criterion, |it| drawn[it]) {
                    drawn[next] = true;
                    layer.push(next);
                }
            }
            if layer.is_empty() {
                return layers;
            }
            frontier.extend(layer.iter().filter_map(|&it| self.predicted_states[it].partner));
            layers.push(layer);
        }
    }

    /// Looks for a path from `root` down the layers to a free prediction, and flips it.
    fn augment(
        &mut self,
        root: usize,
        free: &mut Pool,
        layers: &mut [Pool],
        drawn: &mut [bool],
        path: &mut Vec<Step>,
        criterion: Criterion,
    ) -> bool {
        let mut gold = root;
        loop {
            let taken = |item: usize| !self.predicted_states[item].is_free();
            if let Some(end) = self.draw(free, &mut Step::to(gold), criterion, taken) {
                path.push(Step::to(gold));
                self.flip(path, end);
                return true;
            }
            path.push(Step::to(gold));
            gold = loop {
                let depth = path.len();
                let Some(step) = path.last_mut() else {
                    return false;
                };
                let layer = layers.get_mut(depth - 1);
                match layer.and_then(|layer| self.draw(layer, step, criterion, |it| drawn[it])) {
                    Some(next) => {
                        drawn[next] = true;
                        if let Some(partner) = self.predicted_states[next].partner {
                            break partner;
                        }
                    }
                    None => drop(path.pop()),
                }
            };
        }
    }

    /// Gives the last gold item of the path the prediction `end`, and each other the next one's.
    fn flip(&mut self, path: &mut Vec<Step>, end: usize) {
        let mut offered = Some(end);
        while let (Some(step), Some(predicted)) = (path.pop(), offered) {
            self.predicted_states[predicted].partner = Some(step.gold);
            offered = self.gold_states[step.gold].partner.replace(predicted);
        }
    }

    fn pool(&self, items: impl Iterator<Item = usize>, criterion: Criterion) -> Pool<'a> {
        let (protected, unprotected) = items
            .flat_map(|item| self.predicted[item].extents().map(move |extent| (extent, item)))
            .partition(|&(_, item)| self.predicted_states[item].protected);
        Pool {
            unprotected: Index::new(unprotected, criterion),
            protected: Index::new(protected, Criterion::Exact),
        }
    }

    /// Takes from `pool` a prediction that the step's gold item may be paired with. An item with
    /// several extents comes up once for each, so the caller says which are `gone`.
    fn draw(
        &self,
        pool: &mut Pool,
        step: &mut Step,
        criterion: Criterion,
        gone: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        loop {
            let extent = self.gold[step.gold].extent(step.exhausted)?;
            let found = if self.gold_states[step.gold].protected {
                pool.unprotected.take(extent, Criterion::Exact)
            } else {
                (pool.unprotected.take(extent, criterion))
                    .or_else(|| pool.protected.take(extent, Criterion::Exact))
            };
            match found {
                Some(item) if gone(item) => {}
                Some(item) => return Some(item),
                None => step.exhausted += 1,
            }
        }
    }
}
