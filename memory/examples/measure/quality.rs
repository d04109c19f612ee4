//! How often recall finds the line that answers a question, with real embeddings.

use std::collections::HashMap;

use chrono::{DateTime, Local, NaiveTime, TimeDelta};
use echo_memory::{Embeddings, Filter, Imported, Ranking, Record, Request, Store, Table};

use crate::{Result, ask, open};

const TUNING: &str = include_str!("../../data/recall/tuning.txt");
const SECOND: &str = include_str!("../../data/recall/tuning-2.txt");
const FRESH: &str = include_str!("../../data/recall/fresh.txt");
const CHINESE: &str = include_str!("../../data/recall/chinese.txt");
const CHATTER_PER_SCENE: usize = 20;
const FUSION_DEPTH: usize = 100;
const METHODS: [&str; 4] = ["keyword only", "vector only", "rank fusion", "recall"];

struct Question {
    text: String,
    answer: String,
    names_a_date: bool,
}

/// A `file` in the form of `data/recall/tuning.txt` is used as it is, with no chatter added.
pub(crate) async fn english(file: Option<&String>) -> Result {
    if let Some(file) = file {
        return run(file, conversation(&std::fs::read_to_string(file)?, 0), Embeddings::English).await;
    }
    run("tuning", conversation(TUNING, CHATTER_PER_SCENE), Embeddings::English).await?;
    run("tuning-2", conversation(SECOND, CHATTER_PER_SCENE), Embeddings::English).await?;
    run("fresh", conversation(FRESH, 3 * CHATTER_PER_SCENE), Embeddings::English).await?;
    run("fresh, with no chatter", conversation(FRESH, 0), Embeddings::English).await
}

/// The chatter is English, so it would distract from nothing here.
pub(crate) async fn chinese() -> Result {
    run("chinese", conversation(CHINESE, 0), Embeddings::English).await?;
    run("chinese", conversation(CHINESE, 0), Embeddings::Multilingual).await
}

async fn run(name: &str, (records, questions): (Vec<Record>, Vec<Question>), embeddings: Embeddings) -> Result {
    println!("\nQuality: {name}, {} questions on {} lines, {embeddings} model", questions.len(), records.len());
    let folder = tempfile::tempdir()?;
    let store = open(&folder, embeddings).await?;
    if let Some(warning) = ask::<Imported>(&store, Request::Import { records: records.clone() }).await?.warning {
        return Err(warning.into());
    }
    let mut ranks = Vec::new();
    for question in &questions {
        let keyword = search(&store, question, Ranking::Keyword, FUSION_DEPTH).await?;
        let vector = search(&store, question, Ranking::Vector, FUSION_DEPTH).await?;
        let hybrid = search(&store, question, Ranking::Hybrid, 10).await?;
        let lists = [&keyword, &vector, &rank_fusion([&keyword, &vector]), &hybrid];
        ranks.push(lists.map(|ids| ids.iter().take(10).position(|id| *id == question.answer)));
    }
    report(&ranks);
    if questions.iter().any(|question| question.names_a_date) {
        let undated = ranks.iter().zip(&questions).filter(|(_, question)| !question.names_a_date);
        println!("Without the questions that name a date:");
        report(&undated.map(|(ranks, _)| *ranks).collect::<Vec<_>>());
    }
    Ok(())
}

async fn search(store: &Store, question: &Question, ranking: Ranking, limit: usize) -> Result<Vec<String>> {
    let request =
        Request::Search { query: question.text.clone(), filter: Filter::default(), limit: Some(limit), ranking };
    Ok(ask::<Vec<Record>>(store, request).await?.into_iter().map(|record| record.id).collect())
}

/// Reciprocal rank fusion, with the usual constant of 60.
fn rank_fusion(lists: [&Vec<String>; 2]) -> Vec<String> {
    let mut scores = HashMap::<&String, f64>::new();
    for (rank, id) in lists.into_iter().flat_map(|list| list.iter().enumerate()) {
        *scores.entry(id).or_default() += 1.0 / (61 + rank) as f64;
    }
    let mut scores: Vec<_> = scores.into_iter().collect();
    scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    scores.into_iter().map(|(id, _)| id.clone()).collect()
}

fn report(ranks: &[[Option<usize>; 4]]) {
    println!("{:<16} top 1  top 5  top 10  MRR@10", "");
    for (at, method) in METHODS.iter().enumerate() {
        let found = || ranks.iter().filter_map(|ranks| ranks[at]);
        let within = |depth| 100.0 * found().filter(|rank| *rank < depth).count() as f64 / ranks.len() as f64;
        let reciprocal = found().map(|rank| 1.0 / (rank + 1) as f64).sum::<f64>() / ranks.len() as f64;
        println!("  {method:<14} {:4.0}%  {:4.0}%  {:5.0}%  {reciprocal:6.2}", within(1), within(5), within(10));
    }
}

/// Scenes are half a day apart, unless they say when they were. Chatter about the same things surrounds each one, and now and then interrupts it.
fn conversation(scenes: &str, chatter_per_scene: usize) -> (Vec<Record>, Vec<Question>) {
    let (mut records, mut questions) = (Vec::<Record>::new(), Vec::new());
    let mut random = fastrand::Rng::with_seed(1);
    let scenes: Vec<_> = scenes.split("\n\n").filter(|scene| !scene.starts_with('#')).collect();
    for (number, scene) in scenes.iter().enumerate() {
        let noon = Local::now().with_time(NaiveTime::MIN + TimeDelta::hours(12)).unwrap();
        let days_ago = scene.lines().find_map(|line| line.strip_prefix("@ ")?.parse::<i32>().ok());
        let start = noon - TimeDelta::hours(12) * days_ago.map_or((scenes.len() - number + 1) as i32, |days| 2 * days);
        let mut time = start.to_utc();
        let mut say = |line: String| {
            let mut record = Record::new(Table::Episodes, line.as_str());
            time += TimeDelta::seconds(20);
            (record.id, record.time) = (records.len().to_string(), time);
            record.player = line.split_once(':').map(|(player, _)| player.into());
            records.push(record);
            (records.len() - 1).to_string()
        };
        let mut answer = String::new();
        (0..chatter_per_scene / 2).for_each(|_| drop(say(chatter(&mut random))));
        for line in scene.lines().filter(|line| !line.starts_with("@ ")) {
            if let Some(text) = line.strip_prefix("? ") {
                let dated = with_dates(text, start, days_ago.unwrap_or_default());
                questions.push(Question { names_a_date: dated != text, text: dated, answer: answer.clone() });
                continue;
            }
            if chatter_per_scene > 0 && random.u8(..5) == 0 {
                say(chatter(&mut random));
            }
            answer = say(line.into());
        }
        (0..chatter_per_scene / 2).for_each(|_| drop(say(chatter(&mut random))));
    }
    (records, questions)
}

fn with_dates(question: &str, time: DateTime<Local>, days_ago: i32) -> String {
    let ago = if days_ago == 1 { "yesterday".into() } else { format!("{days_ago} days ago") };
    let question = question.replace("{ago}", &ago).replace("{day}", &time.format("on %-d %B").to_string());
    question.replace("{month}", &time.format("in %B").to_string())
}

pub(crate) fn chatter(random: &mut fastrand::Rng) -> String {
    const FORMS: &str = "anyone got spare THING|I need more THING|heading to the PLACE|I'm at the PLACE|lol|brb|\
        just saw a MOB near the PLACE|a MOB almost got me|the PLACE looks nice today|found some THING by the PLACE|\
        ok|is anyone at the PLACE|I dropped my THING somewhere|why is there a MOB in the PLACE|good morning|\
        bringing THING to the PLACE|I hate that MOB|running low on THING again|back, what did I miss|nice one";
    const THINGS: &str = "diamonds|wool|iron|emeralds|wheat|glass|redstone|torches|bamboo|stone|wood|food|arrows|\
        potions|gold|slime|honey|concrete|books|coal";
    const PLACES: &str = "barn|nether|castle|village|mine|portal|farm|lake|town|railway|beach|vault|bridge|tunnel|shop";
    const MOBS: &str = "creeper|zombie|skeleton|wolf|horse|sheep|chicken|villager|phantom|drowned|pillager|bee";
    let mut pick = |choices: &'static str| random.choice(choices.split('|').collect::<Vec<_>>()).unwrap_or_default();
    let line = pick(FORMS).replace("THING", pick(THINGS)).replace("PLACE", pick(PLACES)).replace("MOB", pick(MOBS));
    format!("{}: {line}", pick("Steve|Alex|Kai|Noor"))
}
