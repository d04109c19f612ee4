//! The tree that the `tree` strategy searches: plans as nodes, valued by their dry runs.
//!
//! As in Tree of Thoughts, a round proposes several plans and the best is expanded. As in LATS, a value is passed up
//! to the plans that it grew from, the next node is chosen by UCT, and each dead end leaves a lesson.

use serde::Serialize;
use serde_json::{Value, json};

use crate::text::one_line;

pub(crate) const MOST_ROUNDS: u32 = 3;
/// The fit, out of 10, from which a plan that can be done ends the search.
const GOOD_FIT: u8 = 9;
const KEPT_LESSONS: usize = 8;
/// How much UCT favours a plan that has been expanded little.
const EXPLORATION: f64 = 0.3;
/// Together these weigh less than one point of fit, so they only part plans that do equally much.
const TIME_WEIGHT: f64 = 0.04;
const UNCHECKED_WEIGHT: f64 = 0.05;
/// A plan of this length loses half of `TIME_WEIGHT`.
const MIDDLING_SECONDS: f64 = 120.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Step {
    pub(crate) tool: String,
    pub(crate) arguments: Value,
}

impl Step {
    pub(crate) fn describe(&self) -> String {
        one_line(&format!("{} {}", self.tool, self.arguments), 160)
    }
}

/// What a dry run found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trial {
    /// How many steps can be done, from the first on.
    pub(crate) good_steps: usize,
    /// How many of those the planner could not judge.
    pub(crate) unchecked: usize,
    pub(crate) seconds: u64,
    pub(crate) inventory_change: Value,
    /// Why the next step cannot be done.
    pub(crate) problem: Option<String>,
}

pub(crate) struct Candidate {
    pub(crate) steps: Vec<Step>,
    /// The model's own word on how much of the request it meets, out of 10. The planner cannot judge that.
    pub(crate) fit: u8,
    pub(crate) trial: Trial,
}

impl Candidate {
    fn is_possible(&self) -> bool {
        self.trial.problem.is_none()
    }

    fn value(&self) -> f64 {
        let Trial { good_steps, unchecked, seconds, .. } = self.trial;
        let fit = f64::from(self.fit) / 10.0;
        if !self.is_possible() {
            return fit * good_steps as f64 / self.steps.len().max(1) as f64 / 2.0;
        }
        let slowness = seconds as f64 / (seconds as f64 + MIDDLING_SECONDS);
        fit - TIME_WEIGHT * slowness - if unchecked > 0 { UNCHECKED_WEIGHT } else { 0.0 }
    }

    fn good_part(&self) -> &[Step] {
        &self.steps[..self.trial.good_steps.min(self.steps.len())]
    }
}

struct Node {
    candidate: Candidate,
    parent: Option<usize>,
    visits: u32,
    /// The sum of its own value and those of the plans that grew from it.
    total: f64,
}

/// What follows a round.
pub(crate) enum Verdict {
    /// The plan's number, from 1, and its steps.
    Winner(usize, Vec<Step>),
    /// What the model should propose next.
    Expand(String),
    Hopeless,
}

#[derive(Default)]
pub(crate) struct Search {
    nodes: Vec<Node>,
    rounds: u32,
    /// They outlast a search, so that the next one of the turn has them.
    pub(crate) lessons: Vec<String>,
}

impl Search {
    /// Adds a plan, and gives what the model is told of it.
    pub(crate) fn add(&mut self, candidate: Candidate) -> Value {
        let grows_from = |(_, node): &(usize, &Node)| {
            let start = node.candidate.good_part();
            !start.is_empty() && candidate.steps.starts_with(start)
        };
        let parents = self.nodes.iter().enumerate().filter(grows_from);
        let parent = parents.max_by_key(|(_, node)| node.candidate.trial.good_steps).map(|(index, _)| index);

        let (value, trial) = (candidate.value(), &candidate.trial);
        let mut report = json!({ "plan": self.nodes.len() + 1, "possible": candidate.is_possible() });
        match (&trial.problem, candidate.steps.get(trial.good_steps)) {
            (Some(problem), Some(step)) => {
                report["fails_at_step"] = (trial.good_steps + 1).into();
                let after: Vec<_> = candidate.good_part().iter().map(Step::describe).collect();
                let when =
                    if after.is_empty() { "as a first step".into() } else { format!("after {}", after.join(", ")) };
                self.learn(format!("{} does not work {}: {problem}", step.describe(), one_line(&when, 120)));
            }
            _ => {
                report["seconds"] = trial.seconds.into();
                report["inventory_change"] = trial.inventory_change.clone();
            }
        }
        self.nodes.push(Node { candidate, parent, visits: 0, total: 0.0 });
        let mut next = Some(self.nodes.len() - 1);
        while let Some(index) = next {
            let node = &mut self.nodes[index];
            node.visits += 1;
            node.total += value;
            next = node.parent;
        }
        report
    }

    pub(crate) fn learn(&mut self, lesson: String) {
        let lesson = one_line(&lesson, 400);
        if !self.lessons.contains(&lesson) {
            self.lessons.push(lesson);
        }
        if self.lessons.len() > KEPT_LESSONS {
            self.lessons.remove(0);
        }
    }

    /// Ends a round. With `is_last`, there is no budget for another. A winner or no hope starts a new search.
    pub(crate) fn end_round(&mut self, is_last: bool) -> Verdict {
        self.rounds += 1;
        let is_last = is_last || self.rounds >= MOST_ROUNDS;
        let possible = self.nodes.iter().map(|node| &node.candidate).enumerate().filter(|(_, plan)| plan.is_possible());
        // Reversed, so that the earlier of two equal plans wins.
        let verdict = match possible.rev().max_by(|(_, a), (_, b)| a.value().total_cmp(&b.value())) {
            Some((index, best)) if best.fit >= GOOD_FIT || is_last => Verdict::Winner(index + 1, best.steps.clone()),
            None if is_last => Verdict::Hopeless,
            _ => return Verdict::Expand(self.expansion()),
        };
        self.nodes.clear();
        self.rounds = 0;
        verdict
    }

    fn expansion(&self) -> String {
        let tried = (self.nodes.len() as f64 + 1.0).ln();
        let promise = |node: &Node| {
            let visits = f64::from(node.visits);
            node.total / visits + EXPLORATION * (tried / visits).sqrt()
        };
        let open = self.nodes.iter().enumerate().filter(|(_, node)| !node.candidate.good_part().is_empty());
        let Some((index, best)) = open.max_by(|(_, a), (_, b)| promise(a).total_cmp(&promise(b))) else {
            return "No first step works. Heed the lessons, and propose plans that begin another way.".into();
        };
        let start: Vec<_> = best.candidate.good_part().iter().map(Step::describe).collect();
        format!(
            "Plan {} is the most promising. Propose whole plans that begin with its good steps ({}) and go on to do \
             all that was asked. Heed the lessons.",
            index + 1,
            start.join(", ")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(tools: &str, fit: u8, good_steps: usize, seconds: u64) -> Candidate {
        let steps: Vec<_> = tools.split(' ').map(|tool| Step { tool: tool.into(), arguments: json!({}) }).collect();
        let problem = (good_steps < steps.len()).then(|| "No pickaxe.".into());
        Candidate { steps, fit, trial: Trial { good_steps, seconds, problem, ..Trial::default() } }
    }

    fn winner(verdict: Verdict) -> Option<usize> {
        if let Verdict::Winner(number, _) = verdict { Some(number) } else { None }
    }

    #[test]
    fn the_quickest_plan_that_does_it_all_wins() {
        let mut search = Search::default();
        for candidate in [plan("a", 8, 1, 1), plan("b c", 10, 2, 900), plan("d e", 10, 2, 40), plan("f g", 10, 1, 0)] {
            search.add(candidate);
        }
        assert_eq!(winner(search.end_round(false)), Some(3));
        assert_eq!(search.lessons, ["g {} does not work after f {}: No pickaxe."]);
    }

    #[test]
    fn a_branch_whose_children_fail_gives_way_to_another() {
        let mut search = Search::default();
        search.add(plan("a", 6, 1, 5));
        search.add(plan("b", 5, 1, 5));
        assert!(matches!(search.end_round(false), Verdict::Expand(next) if next.contains("(a {})")));
        search.add(plan("a x", 10, 1, 5));
        search.add(plan("a y", 10, 1, 5));
        assert!(matches!(search.end_round(false), Verdict::Expand(next) if next.contains("(b {})")));
        assert_eq!(winner(search.end_round(false)), Some(1), "the last round takes the best that can be done");
    }

    #[test]
    fn a_search_of_dead_ends_ends() {
        let mut search = Search::default();
        search.add(plan("a", 10, 0, 0));
        assert!(matches!(search.end_round(true), Verdict::Hopeless));
    }
}
