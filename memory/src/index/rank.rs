//! Chooses the rows that answer a query.

use chrono::{DateTime, TimeDelta, Utc};

use super::{Index, Row};
use crate::{Ranking, Record, Table, embed::Vector};

/// Meaning's share of a row's own score. Keywords have the rest.
const MEANING_SHARE: f32 = 0.6;
/// Below this cosine, a row that shares no word with the query is unrelated to it.
const UNRELATED: f32 = 0.15;
/// How much of a turn's score passes to the turns one and two after it: an answer rarely repeats its question.
const TO_LATER: [f32; 2] = [0.7, 0.45];
const TO_EARLIER: [f32; 2] = [0.5, 0.3];
/// A longer silence ends a conversation.
const SILENCE: TimeDelta = TimeDelta::minutes(10);
const RECENCY_BONUS: f32 = 0.1;
const RECENCY_HALF_LIFE_DAYS: f32 = 14.0;
const IMPORTANCE_BONUS: f32 = 0.2;
/// Above this cosine, a row starts to count as a repeat of one already chosen.
const ALIKE: f32 = 0.8;
/// What an exact repeat loses of its score.
const REPEAT_PENALTY: f32 = 0.7;
/// The first results are chosen for variety, from this many of the best rows.
const VARIED_RESULTS: usize = 20;
const VARIED_FROM: usize = 200;

pub(crate) struct Query<'a> {
    pub(crate) text: &'a str,
    pub(crate) vector: Option<&'a Vector>,
    pub(crate) ranking: Ranking,
    pub(crate) limit: usize,
    /// Rows that fail this are neither returned nor lend their score to a neighbour.
    pub(crate) admits: &'a dyn Fn(&Record) -> bool,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    row: &'a Row,
    keyword: f32,
    cosine: Option<f32>,
    score: f32,
}

impl Index {
    /// Best first.
    pub(crate) fn search(&self, query: &Query) -> Vec<Record> {
        let keyword = self.keywords().scores(query.text);
        let candidate = |slot| {
            let row = self.row(slot).filter(|row| (query.admits)(&row.record))?;
            let cosine = query.vector.zip(row.vector.as_ref()).map(|(asked, own)| asked.cosine(own));
            Some(Candidate { row, keyword: keyword[slot], cosine, score: 0.0 })
        };
        let mut candidates: Vec<_> = self.by_time.iter().filter_map(|(_, slot)| candidate(*slot)).collect();
        match query.ranking {
            Ranking::Keyword => candidates.iter_mut().for_each(|it| it.score = it.keyword),
            Ranking::Vector => candidates.iter_mut().for_each(|it| it.score = it.cosine.map_or(0.0, |cos| cos + 1.0)),
            Ranking::Hybrid => {
                fuse(&mut candidates);
                share_with_neighbours(&mut candidates);
                keep_best(&mut candidates, query.limit.max(VARIED_FROM));
                let now = Utc::now();
                candidates.iter_mut().for_each(|it| it.score *= preference(&it.row.record, now));
                diversify(&mut candidates, query.limit.min(VARIED_RESULTS));
            }
        }
        keep_best(&mut candidates, query.limit);
        candidates.iter().map(|it| it.row.record.clone()).collect()
    }
}

/// Blends the scores themselves, each as a share of the best. Ranks would lose how far ahead a row is.
fn fuse(candidates: &mut [Candidate]) {
    let (mut best_keyword, mut best_cosine, mut sum, mut count) = (f32::MIN_POSITIVE, 0f32, 0.0, 0.0);
    for it in candidates.iter() {
        best_keyword = best_keyword.max(it.keyword);
        if let Some(cosine) = it.cosine {
            (best_cosine, sum, count) = (best_cosine.max(cosine), sum + f64::from(cosine), count + 1.0);
        }
    }
    // Some models put every pair of texts close together, so with enough rows their mean is what "unrelated" scores.
    let floor = if count >= 20.0 { UNRELATED.max((sum / count) as f32) } else { UNRELATED };
    let span = (best_cosine - floor).max(0.1);
    for it in candidates {
        let keyword = it.keyword / best_keyword;
        let meaning = it.cosine.map_or(keyword, |cosine| (cosine - floor).max(0.0) / span);
        it.score = MEANING_SHARE * meaning + (1.0 - MEANING_SHARE) * keyword;
    }
}

/// The candidates are in time order. A turn's score moves part of the way towards 1, by its best neighbour's.
fn share_with_neighbours(candidates: &mut [Candidate]) {
    let is_turn = |record: &Record| record.table == Table::Episodes && record.kind.is_none();
    let turns: Vec<_> = (0..candidates.len()).filter(|at| is_turn(&candidates[*at].row.record)).collect();
    let mut lent = vec![0f32; turns.len()];
    for (turn, &at) in turns.iter().enumerate() {
        let earlier = candidates[at];
        for (step, &next) in turns[turn + 1..].iter().take(TO_LATER.len()).enumerate() {
            let later = candidates[next];
            if earlier.score + later.score > 0.0 && is_same_conversation(&earlier.row.record, &later.row.record) {
                lent[turn + 1 + step] = lent[turn + 1 + step].max(TO_LATER[step] * earlier.score);
                lent[turn] = lent[turn].max(TO_EARLIER[step] * later.score);
            }
        }
    }
    for (at, lent) in turns.into_iter().zip(lent) {
        candidates[at].score += lent * (1.0 - candidates[at].score);
    }
}

fn is_same_conversation(earlier: &Record, later: &Record) -> bool {
    later.time - earlier.time < SILENCE && earlier.world == later.world
}

fn preference(record: &Record, now: DateTime<Utc>) -> f32 {
    let days = (now - record.time).num_minutes().max(0) as f32 / (24.0 * 60.0);
    1.0 + RECENCY_BONUS * (-days / RECENCY_HALF_LIFE_DAYS).exp2() + IMPORTANCE_BONUS * record.importance as f32
}

/// Picks the best row `count` times, each time marking down the rows that repeat it.
fn diversify(candidates: &mut [Candidate], count: usize) {
    let unmarked: Vec<_> = candidates.iter().map(|it| it.score).collect();
    let mut left: Vec<_> = (0..candidates.len()).collect();
    for _ in 0..count {
        let Some(best) = (0..left.len()).min_by(|a, b| better(&candidates[left[*a]], &candidates[left[*b]])) else {
            return;
        };
        let chosen = candidates[left.swap_remove(best)].row;
        for &at in &left {
            let marked = unmarked[at] * (1.0 - REPEAT_PENALTY * repetition(chosen, candidates[at].row));
            candidates[at].score = candidates[at].score.min(marked);
        }
    }
}

/// From 0, for rows that say different things, to 1.
fn repetition(a: &Row, b: &Row) -> f32 {
    match (&a.vector, &b.vector) {
        _ if a.record.text == b.record.text => 1.0,
        (Some(a), Some(b)) => ((a.cosine(b) - ALIKE) / (1.0 - ALIKE)).clamp(0.0, 1.0),
        _ => 0.0,
    }
}

/// The newer row wins a tie.
fn better(a: &Candidate, b: &Candidate) -> std::cmp::Ordering {
    b.score.total_cmp(&a.score).then_with(|| b.row.record.time.cmp(&a.row.record.time))
}

fn keep_best(candidates: &mut Vec<Candidate>, count: usize) {
    candidates.retain(|it| it.score > 0.0);
    if candidates.len() > count {
        candidates.select_nth_unstable_by(count, better);
        candidates.truncate(count);
    }
    candidates.sort_by(better);
}
