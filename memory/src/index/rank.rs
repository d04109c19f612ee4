//! Chooses the rows that answer a query.

use std::ops::Range;

use chrono::{DateTime, Local, NaiveDate, NaiveTime, Utc};

use super::{
    Index, Row,
    keywords::{Shape, Stems, Term},
    period::period,
    replies::SILENCE,
    words::{Asking, mentions},
};
use crate::{Ranking, Record, Table, embed::Vector, record::first_chars};

/// Meaning's share of a row's own score. Keywords have the rest.
const MEANING_SHARE: f32 = 0.5;
/// Below this cosine, a row that shares no word with the query is unrelated to it.
const UNRELATED: f32 = 0.15;
/// The best keyword match gets full marks only if it holds this share of the query.
const FULL_COVERAGE: f32 = 0.6;

/// How many later turns a turn speaks for. An answer rarely repeats the words of its question.
const REACH: usize = 3;
/// What a word counts for in the turns after its own.
const WORD_CARRY: [f32; REACH] = [0.9, 0.7, 0.0];
/// How much of a turn's score is lent to the turns after it, and before it.
const TO_LATER: [f32; REACH] = [0.6, 0.6, 0.45];
const TO_EARLIER: [f32; REACH] = [0.35, 0.2, 0.0];
/// A question is a poor answer.
const QUESTION_KEEPS: f32 = 0.6;
/// A row that is no turn has no neighbours, so it lends to itself, or chat would crowd it out.
const TO_ITSELF: f32 = 0.9;
/// A short line, such as "ok", says little.
const LENGTH_POWER: f32 = 0.25;
/// So does a line with no word that sets it apart.
const NOVELTY_POWER: f32 = 0.6;
const NOVELTY_CHARS: usize = 200;

/// What an episode keeps of its score outside the days that the query names. It may still speak of them.
const OTHER_DAYS_KEEP: f32 = 0.4;
/// What one within them scores at least, by its importance, since "what happened yesterday" shares no word with it.
const SAME_DAYS_FLOOR: f32 = 0.3;

/// The bonuses reorder this many of the best rows.
const SHORTLIST: usize = 300;
const NAMED_PLAYER_BONUS: f32 = 0.4;
const RECENCY_BONUS: f32 = 0.1;
const RECENCY_HALF_LIFE_DAYS: f32 = 14.0;
const IMPORTANCE_BONUS: f32 = 0.2;

/// This many results are chosen for variety.
const VARIED_RESULTS: usize = 20;
/// Above this cosine, a row starts to count as a repeat of one already chosen.
const ALIKE: f32 = 0.6;
/// What an exact repeat loses of its score.
const REPEAT_PENALTY: f32 = 0.5;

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
    shape: Shape,
    is_turn: bool,
    /// The place among the candidates of the next turn in the same conversation.
    next: Option<u32>,
    keyword: f32,
    cosine: Option<f32>,
    score: f32,
}

impl Index {
    /// Best first.
    pub(crate) fn search(&self, query: &Query) -> Vec<Record> {
        let (mut candidates, places) = self.candidates(query);
        let terms = self.keywords().terms(query.text);
        add_keyword_scores(&mut candidates, &places, &terms);
        match query.ranking {
            Ranking::Keyword => candidates.iter_mut().for_each(|it| it.score = it.keyword),
            Ranking::Vector => candidates.iter_mut().for_each(|it| it.score = it.cosine.map_or(0.0, |cos| cos + 1.0)),
            Ranking::Hybrid => {
                fuse(&mut candidates, terms.iter().map(|term| term.rarity).sum());
                share_with_neighbours(&mut candidates, self.keywords().usual_length());
                if let Some(days) = period(query.text, Local::now().date_naive()) {
                    prefer_days(&mut candidates, days);
                }
                keep_best(&mut candidates, query.limit.max(SHORTLIST));
                let mut stems = Stems::default();
                for it in candidates.iter_mut().filter(|it| it.is_turn) {
                    let words = first_chars(it.row.record.chat_words().unwrap_or(&it.row.record.text), NOVELTY_CHARS);
                    it.score *= self.keywords().novelty(words, &mut stems).powf(NOVELTY_POWER);
                }
                let now = Utc::now();
                candidates.iter_mut().for_each(|it| it.score *= preference(&it.row.record, query.text, now));
                diversify(&mut candidates, query.limit.min(VARIED_RESULTS));
            }
        }
        keep_best(&mut candidates, query.limit);
        candidates.iter().map(|it| Record::clone(&it.row.record)).collect()
    }

    /// The admitted rows in time order, and the place of each slot among them.
    fn candidates(&self, query: &Query) -> (Vec<Candidate<'_>>, Vec<Option<u32>>) {
        let (mut candidates, mut places) =
            (Vec::<Candidate>::with_capacity(self.by_time.len()), vec![None; self.slots.len()]);
        let (keywords, mut last_turn) = (self.keywords(), None::<(usize, i64)>);
        for &(time, slot) in &self.by_time {
            let Some(row) = self.row(slot).filter(|row| (query.admits)(&row.record)) else { continue };
            places[slot] = Some(candidates.len() as u32);
            let is_turn = row.record.is_turn();
            if is_turn
                && query.ranking == Ranking::Hybrid
                && let Some((last, last_time)) = last_turn.replace((candidates.len(), time))
                && time - last_time < SILENCE.num_milliseconds() * 1000
                && candidates[last].row.record.world == row.record.world
            {
                candidates[last].next = places[slot];
            }
            let cosine = query.vector.zip(row.vector.as_ref()).map(|(asked, own)| asked.cosine(own));
            candidates.push(Candidate {
                row,
                shape: keywords.shape(slot),
                is_turn,
                next: None,
                keyword: 0.0,
                cosine,
                score: 0.0,
            });
        }
        (candidates, places)
    }
}

/// The places of the turns that the candidate at `at` speaks for, nearest first.
fn later_turns(candidates: &[Candidate], at: usize) -> [Option<usize>; REACH] {
    let next = |at: usize| candidates[at].next.map(|next| next as usize);
    let first = next(at);
    let second = first.and_then(next);
    [first, second, second.and_then(next)]
}

/// Each term counts once for a row: where it stands, or else carried from a turn before.
fn add_keyword_scores(candidates: &mut [Candidate], places: &[Option<u32>], terms: &[Term]) {
    let mut counted = vec![(usize::MAX, 0f32); candidates.len()];
    for (term, Term { hits, .. }) in terms.iter().enumerate() {
        for (at, score) in hits.iter().filter_map(|&(slot, score)| Some((places[slot]? as usize, score))) {
            let carried = later_turns(candidates, at).into_iter().flatten().zip(WORD_CARRY);
            for (at, share) in carried.chain([(at, 1.0)]) {
                let before = if counted[at].0 == term { counted[at].1 } else { 0.0 };
                counted[at] = (term, before.max(share * score));
                candidates[at].keyword += counted[at].1 - before;
            }
        }
    }
}

/// Blends the scores themselves, each as a share of the best. Ranks would lose how far ahead a row is.
fn fuse(candidates: &mut [Candidate], whole_query: f32) {
    let mut best_keyword = (FULL_COVERAGE * whole_query).max(f32::MIN_POSITIVE);
    let (mut best_cosine, mut sum, mut count) = (0f32, 0.0, 0.0);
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

/// A turn's score moves part of the way towards 1, by its best neighbour's. Then its own form counts.
fn share_with_neighbours(candidates: &mut [Candidate], usual_length: f32) {
    let mut lent = vec![0f32; candidates.len()];
    for (at, it) in candidates.iter().enumerate() {
        for (step, later) in later_turns(candidates, at).into_iter().flatten().enumerate() {
            lent[later] = lent[later].max(TO_LATER[step] * it.score);
            lent[at] = lent[at].max(TO_EARLIER[step] * candidates[later].score);
        }
    }
    for (it, lent) in candidates.iter_mut().zip(lent) {
        it.score += (1.0 - it.score) * if it.is_turn { lent } else { TO_ITSELF * it.score };
        if it.is_turn && it.score > 0.0 {
            it.score *= (it.shape.length as f32 / usual_length).clamp(0.1, 2.0).powf(LENGTH_POWER);
            it.score *= if it.shape.asking == Asking::Only { QUESTION_KEEPS } else { 1.0 };
        }
    }
}

/// The days are those of this machine's time zone.
fn prefer_days(candidates: &mut [Candidate], days: Range<NaiveDate>) {
    let start_of = |day: NaiveDate| {
        let midnight = day.and_time(NaiveTime::MIN);
        midnight.and_local_timezone(Local).earliest().map_or(midnight.and_utc(), |time| time.to_utc())
    };
    let times = start_of(days.start)..start_of(days.end);
    for it in candidates.iter_mut().filter(|it| it.row.record.table == Table::Episodes) {
        it.score = match times.contains(&it.row.record.time) {
            true => it.score.max(SAME_DAYS_FLOOR * it.row.record.importance as f32),
            false => it.score * OTHER_DAYS_KEEP,
        };
    }
}

fn preference(record: &Record, query: &str, now: DateTime<Utc>) -> f32 {
    let days = (now - record.time).num_minutes().max(0) as f32 / (24.0 * 60.0);
    let is_named = record.player.as_ref().is_some_and(|player| mentions(query, player));
    1.0 + RECENCY_BONUS * (-days / RECENCY_HALF_LIFE_DAYS).exp2()
        + IMPORTANCE_BONUS * record.importance as f32
        + if is_named { NAMED_PLAYER_BONUS } else { 0.0 }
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
