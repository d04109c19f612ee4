//! A* over any successor function, and the goals that it searches for.

mod goal;

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, hash_map::Entry},
};

use azalea::BlockPos;
pub(crate) use goal::{Gap, Goal};
use rustc_hash::FxHashMap;

/// What is searched. There is one node for each cell.
pub(crate) trait Graph {
    type Node: Copy;

    fn cell(node: &Self::Node) -> BlockPos;

    /// Adds the nodes that one step leads to, each with that step's cost.
    fn successors(&mut self, node: &Self::Node, found: &mut Vec<(Self::Node, u32)>);

    /// What the last node's successor costs on top of that, or `None` if it is barred.
    /// It is asked only of a step that could still be the best to its cell, which most are not.
    fn toll(&mut self, node: &Self::Node) -> Option<u32>;

    /// The cost that remains. Overrating it finds a near-best route from far fewer nodes.
    fn estimate(&self, cell: BlockPos) -> f64;

    /// Why the search should end at this node, if it should.
    fn ending(&mut self, node: &Self::Node) -> Option<Ending>;

    /// Whether a route that falls short may end here.
    fn is_resting_place(&mut self, node: &Self::Node) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Goal,
    /// The edge of the loaded world, on the way to a goal beyond it.
    Frontier,
    /// Every place that can be reached was tried.
    Exhausted,
    OutOfBudget,
}

#[derive(Clone, Debug)]
pub(crate) struct Route<Node> {
    /// To the goal or the nearest place found, without the start.
    pub(crate) steps: Vec<Node>,
    pub(crate) ending: Ending,
    pub(crate) cost: u32,
}

impl<Node> Route<Node> {
    pub(crate) fn falls_short(&self) -> bool {
        matches!(self.ending, Ending::Exhausted | Ending::OutOfBudget)
    }
}

struct Visit<Node> {
    node: Node,
    parent: usize,
    cost: u32,
    is_expanded: bool,
}

/// Expands at most `budget` nodes.
pub(crate) fn search<G: Graph>(graph: &mut G, start: G::Node, budget: usize) -> Route<G::Node> {
    let mut visits = vec![Visit { node: start, parent: 0, cost: 0, is_expanded: false }];
    let mut by_cell: FxHashMap<u64, usize> = FxHashMap::from_iter([(key(G::cell(&start)), 0)]);
    let mut open = BinaryHeap::from([Reverse((0, 0))]);
    let mut nearest = (graph.estimate(G::cell(&start)), 0);
    let mut successors = Vec::new();
    let mut expanded = 0;
    while let Some(Reverse((_, index))) = open.pop() {
        if std::mem::replace(&mut visits[index].is_expanded, true) {
            continue;
        }
        let Visit { node, cost, .. } = visits[index];
        if let Some(ending) = graph.ending(&node) {
            return route(&visits, index, ending);
        }
        let remaining = graph.estimate(G::cell(&node));
        if remaining < nearest.0 && graph.is_resting_place(&node) {
            nearest = (remaining, index);
        }
        expanded += 1;
        if expanded >= budget {
            return route(&visits, nearest.1, Ending::OutOfBudget);
        }
        graph.successors(&node, &mut successors);
        while let Some((node, price)) = successors.pop() {
            let cell = G::cell(&node);
            let entry = by_cell.entry(key(cell));
            let to_beat = match &entry {
                Entry::Occupied(known) if visits[*known.get()].is_expanded => 0,
                Entry::Occupied(known) => visits[*known.get()].cost,
                Entry::Vacant(_) => u32::MAX,
            };
            if cost + price >= to_beat {
                continue;
            }
            let total = graph.toll(&node).map(|toll| cost + price + toll);
            let Some(total) = total.filter(|total| *total < to_beat) else { continue };
            let visit = Visit { node, parent: index, cost: total, is_expanded: false };
            let place = *entry.or_insert(visits.len());
            match visits.get_mut(place) {
                Some(known) => *known = visit,
                None => visits.push(visit),
            }
            open.push(Reverse((u64::from(total) + graph.estimate(cell) as u64, place)));
        }
    }
    route(&visits, nearest.1, Ending::Exhausted)
}

/// The game's own packing of a position.
fn key(cell: BlockPos) -> u64 {
    (cell.x as u64 & 0x3ff_ffff) << 38 | (cell.z as u64 & 0x3ff_ffff) << 12 | (cell.y as u64 & 0xfff)
}

fn route<Node: Copy>(visits: &[Visit<Node>], last: usize, ending: Ending) -> Route<Node> {
    let back = std::iter::successors(Some(last), |index| Some(visits[*index].parent)).take_while(|index| *index != 0);
    let mut steps: Vec<_> = back.map(|index| visits[index].node).collect();
    steps.reverse();
    Route { steps, ending, cost: visits[last].cost }
}
