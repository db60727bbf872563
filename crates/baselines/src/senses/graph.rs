//! Personalized PageRank on an undirected graph, by local pushes (Andersen, Chung and Lang 2006).
//!
//! The work depends on [`TOLERANCE`], and not on the size of the graph.

use std::collections::VecDeque;

/// The chance that a walk goes on at each step.
const DAMPING: f32 = 0.85;
/// A node passes its walks on once it holds this share of them for each of its edges.
const TOLERANCE: f32 = 2e-6;

pub(super) struct Graph {
    /// Where each node's neighbours start, and then where the last node's end.
    starts: Vec<usize>,
    neighbours: Vec<u32>,
}

impl Graph {
    /// A repeated edge counts once, and a loop not at all.
    pub fn new(nodes: usize, edges: &[[usize; 2]]) -> Self {
        let both_ways = edges
            .iter()
            .filter(|[one, other]| one != other)
            .flat_map(|&[one, other]| [(one as u32, other as u32), (other as u32, one as u32)]);
        let mut arcs: Vec<_> = both_ways.collect();
        arcs.sort_unstable();
        arcs.dedup();
        let starts =
            (0..=nodes).map(|node| arcs.partition_point(|&(from, _)| (from as usize) < node)).collect();
        Self { starts, neighbours: arcs.into_iter().map(|(_, to)| to).collect() }
    }

    fn neighbours(&self, node: usize) -> &[u32] {
        &self.neighbours[self.starts[node]..self.starts[node + 1]]
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// The share of the walks that is here and has not been followed further.
    waiting: f32,
    degree: f32,
}

/// Random walks from a few nodes. One value serves many starts, so that memory is set aside only once.
pub(super) struct Walks<'a> {
    graph: &'a Graph,
    nodes: Vec<Node>,
    /// For each node, the share of the walks that is known to end there.
    ended: Vec<f32>,
    /// The nodes at which walks started or were passed on.
    touched: Vec<usize>,
    /// The share that waits at all the nodes together.
    waiting: f32,
}

impl<'a> Walks<'a> {
    pub fn on(graph: &'a Graph) -> Self {
        let node = |ends: &[usize]| Node { waiting: 0.0, degree: (ends[1] - ends[0]) as f32 };
        let nodes: Vec<Node> = graph.starts.windows(2).map(node).collect();
        Self { graph, ended: vec![0.0; nodes.len()], nodes, touched: Vec::new(), waiting: 0.0 }
    }

    /// Forgets the earlier walks, and follows new ones that start evenly from those nodes that have edges.
    pub fn start_from(&mut self, starts: &[usize]) {
        for node in self.touched.drain(..) {
            (self.ended[node], self.nodes[node].waiting) = (0.0, 0.0);
            self.graph.neighbours(node).iter().for_each(|&next| self.nodes[next as usize].waiting = 0.0);
        }
        let mut queue: VecDeque<usize> =
            starts.iter().copied().filter(|&node| self.nodes[node].degree > 0.0).collect();
        queue.iter().for_each(|&node| self.nodes[node].waiting += 1.0 / queue.len() as f32);
        self.waiting = if queue.is_empty() { 0.0 } else { 1.0 };
        while let Some(node) = queue.pop_front() {
            let Node { waiting, degree } = self.nodes[node];
            if self.ended[node] == 0.0 {
                self.touched.push(node);
            }
            self.nodes[node].waiting = 0.0;
            self.ended[node] += (1.0 - DAMPING) * waiting;
            self.waiting -= (1.0 - DAMPING) * waiting;
            let share = DAMPING * waiting / degree;
            for &next in self.graph.neighbours(node) {
                let Node { waiting, degree } = &mut self.nodes[next as usize];
                let limit = TOLERANCE * *degree;
                if *waiting < limit && *waiting + share >= limit {
                    queue.push_back(next as usize);
                }
                *waiting += share;
            }
        }
    }

    /// The share of the walks that ends at a node. Of those that still wait, it counts the ones that end here at
    /// once or after one step. The others are taken to spread as long walks do, by the number of edges.
    pub fn rank(&self, node: usize) -> f32 {
        let Node { waiting, degree } = self.nodes[node];
        let around = self.graph.neighbours(node).iter().map(|&next| self.nodes[next as usize]);
        let arriving: f32 = around.map(|next| next.waiting / next.degree).sum();
        let far =
            self.waiting.max(0.0) * DAMPING * DAMPING * degree / self.graph.neighbours.len().max(1) as f32;
        self.ended[node] + (1.0 - DAMPING) * (waiting + DAMPING * arriving) + far
    }
}
