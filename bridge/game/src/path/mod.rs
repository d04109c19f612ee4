//! A* over the loaded blocks, with doors, ladders, swimming and, when allowed, tunnels.
//!
//! A node is the block that the feet are in. A cost of 10 is one block of walking.

mod goal;
mod grid;
mod moves;
#[cfg(test)]
mod tests;

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, hash_map::Entry},
};

use azalea::BlockPos;
pub(crate) use goal::Goal;
pub(crate) use grid::{Grid, Lessons, Tunnelling};
pub(crate) use moves::clearance;
use rustc_hash::FxHashMap;

/// Overrating the distance a little finds a near-best path from far fewer nodes.
const WALKING_WEIGHT: f64 = 13.0;

#[derive(Clone, Debug)]
pub(crate) struct Route {
    /// From the start to the goal, or to the nearest place found.
    pub(crate) cells: Vec<BlockPos>,
    pub(crate) complete: bool,
    /// Every place that can be reached was tried.
    pub(crate) exhausted: bool,
    pub(crate) cost: u32,
}

struct Node {
    cell: BlockPos,
    parent: usize,
    cost: u32,
    done: bool,
}

/// Expands at most `budget` nodes.
pub(crate) fn search(grid: &mut Grid, start: BlockPos, goal: &Goal, budget: usize) -> Route {
    let weight = grid.tunnel_cost().map_or(WALKING_WEIGHT, f64::from);
    let mut nodes = vec![Node { cell: start, parent: 0, cost: 0, done: false }];
    let mut known = FxHashMap::from_iter([(key(start), 0)]);
    let mut open = BinaryHeap::from([Reverse(0u64)]);
    let whole = goal.distance(start);
    let (mut best, mut best_distance, mut expanded) = (0, whole, 0);
    let mut steps = Vec::new();
    while let Some(Reverse(entry)) = open.pop() {
        let index = entry as u32 as usize;
        if std::mem::replace(&mut nodes[index].done, true) {
            continue;
        }
        let Node { cell, parent, cost, .. } = nodes[index];
        if goal.ends_at(grid, cell) {
            return route(&nodes, index, true, false);
        }
        let distance = goal.distance(cell);
        if distance < best_distance && grid.is_restful(cell) {
            (best, best_distance) = (index, distance);
        }
        expanded += 1;
        if expanded >= budget {
            return route(&nodes, best, false, false);
        }
        moves::from(grid, cell, nodes[parent].cell, &mut steps);
        while let Some((next, price)) = steps.pop() {
            let node = Node { cell: next, parent: index, cost: cost + price, done: false };
            let place = match known.entry(key(next)) {
                Entry::Occupied(entry) if nodes[*entry.get()].done || nodes[*entry.get()].cost <= node.cost => continue,
                Entry::Occupied(entry) => {
                    nodes[*entry.get()] = node;
                    *entry.get()
                }
                Entry::Vacant(entry) => {
                    nodes.push(node);
                    *entry.insert(nodes.len() - 1)
                }
            };
            // Measured from the start's distance, so that a far goal still fits 32 bits.
            let ahead = (goal.distance(next) - whole) * weight;
            let estimate = (f64::from(cost + price) + ahead + 1e9) as u32;
            open.push(Reverse(u64::from(estimate) << 32 | place as u64));
        }
    }
    route(&nodes, best, false, true)
}

fn key(cell: BlockPos) -> u64 {
    (cell.x as u64 & 0x3ff_ffff) << 38 | (cell.z as u64 & 0x3ff_ffff) << 12 | (cell.y as u64 & 0xfff)
}

fn route(nodes: &[Node], last: usize, complete: bool, exhausted: bool) -> Route {
    let chain = std::iter::successors(Some(last), |index| (*index != 0).then(|| nodes[*index].parent));
    let mut cells: Vec<_> = chain.map(|index| nodes[index].cell).collect();
    cells.reverse();
    Route { cells, complete, exhausted, cost: nodes[last].cost }
}
