//! Ranking, filters, paging and who sees what.

use chrono::{TimeDelta, Utc};
use echo_tools::{Caller, Channel, Memory, Role};

use super::*;
use crate::{ExportPage, index::period::period, transfer::parse_time};

#[tokio::test]
async fn keywords_are_stemmed_and_work_for_chinese_and_item_names() {
    let home = Home::new();
    let store = home.open().await;
    let rows = ["Steve was mining diamonds", "我们的基地在河边", "钻石放在地下室的箱子里", "12 oak_log in the barrel"];
    store.import(rows.map(fact).into()).await;
    for (query, row) in [("who mined a DIAMOND?", 0), ("基地在哪里", 1), ("钻石在哪", 2), ("oak logs", 3), ("１２", 3)]
    {
        assert_eq!(store.find(query).await[0], rows[row], "{query}");
    }
    assert!(store.find("where is the zebra").await.is_empty() && store.find("' OR 1=1 --").await.is_empty());
}

#[tokio::test]
async fn an_answer_is_found_through_its_question_but_not_across_a_silence() {
    let home = Home::new();
    let store = home.open().await;
    let turn = |text: &str, minutes| Record {
        time: Utc::now() - TimeDelta::minutes(minutes),
        ..Record::new(Table::Episodes, text)
    };
    store.import(vec![turn("good night", 600), turn("where are the diamonds", 2), turn("under the stairs", 1)]).await;
    assert_eq!(store.find("diamonds").await, ["under the stairs", "where are the diamonds"]);
}

#[tokio::test]
async fn recent_and_important_rows_come_first_and_repeats_come_last() {
    let home = Home::new();
    let store = home.open().await;
    let dated =
        |text: &str, days, importance| Record { time: Utc::now() - TimeDelta::days(days), importance, ..fact(text) };
    let repeats = (0..5).map(|id| Record { id: id.to_string(), ..fact("wolf wolf") });
    let rows = [
        dated("cake old", 90, 0.5),
        dated("cake new", 1, 0.5),
        dated("cake vital", 91, 1.0),
        dated("cake trivial", 89, 0.0),
    ];
    store.import(rows.into_iter().chain(repeats).chain([fact("my wolf is Biscuit")]).collect()).await;
    assert_eq!(store.find("cake").await, ["cake vital", "cake new", "cake old", "cake trivial"]);
    assert_eq!(store.find("wolf").await[..2], ["wolf wolf", "my wolf is Biscuit"]);
}

#[tokio::test]
async fn a_fact_outranks_every_time_that_it_was_asked_for() {
    let home = Home::new();
    let store = home.open().await;
    store.add("The diamonds are in the cellar").await;
    let asked =
        ["Echo, where are the diamonds", "brb", "where are my diamonds?", "lol", "what about the diamonds", "ok"];
    store.scope("w", "Echo").record(asked.map(|line| said("Steve", line)).into()).await.unwrap();
    assert_eq!(store.find("where are the diamonds").await[0], "The diamonds are in the cellar");
}

#[test]
fn a_question_names_its_days() {
    let date = |text: &str| text.parse::<chrono::NaiveDate>().unwrap();
    let tuesday = date("2026-03-24");
    for (question, first, last) in [
        ("what did we do yesterday?", "2026-03-23", "2026-03-23"),
        ("我们昨天做了什么", "2026-03-23", "2026-03-23"),
        ("three days ago", "2026-03-21", "2026-03-21"),
        ("who died last Tuesday", "2026-03-17", "2026-03-17"),
        ("last week", "2026-03-16", "2026-03-23"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("what did I build in May", "2025-05-01", "2025-05-31"),
        ("in January 2024", "2024-01-01", "2024-01-31"),
        ("on the 4th of March", "2026-03-04", "2026-03-04"),
        ("on Dec 31, 2025", "2025-12-31", "2025-12-31"),
        ("on 2026-01-02", "2026-01-02", "2026-01-02"),
    ] {
        assert_eq!(period(question, tuesday), Some(date(first)..date(last).succ_opt().unwrap()), "{question}");
    }
    for question in ["may I march to the last chest", "give me 5 logs", "99999999999 days ago", "in time"] {
        assert_eq!(period(question, tuesday), None, "{question}");
    }
}

#[tokio::test]
async fn the_days_in_a_question_choose_among_like_episodes() {
    let home = Home::new();
    let store = home.open().await;
    let dated =
        |(text, days)| Record { time: Utc::now() - TimeDelta::days(days), ..Record::new(Table::Episodes, text) };
    store.import([("mined 7 iron", 5), ("mined 9 iron", 1), ("mined 3 iron", 0)].map(dated).into()).await;
    assert_eq!(store.find("how much iron was mined 5 days ago").await[0], "mined 7 iron");
    assert_eq!(store.find("what happened yesterday?").await, ["mined 9 iron"]);
}

#[tokio::test]
async fn whispers_and_other_worlds_stay_hidden() {
    let home = Home::new();
    let store = home.open().await;
    let scope = store.scope("one", "Echo");
    let whisper = whispered("Steve", "the gold is under my bed");
    scope.record(vec![whisper, said("Alex", "nice weather")]).await.unwrap();
    store.scope("two", "Echo").learn(&Caller::console(), "gold needs an iron pickaxe").await.unwrap();
    store.import(vec![Record { public: true, ..fact("gold is yellow") }]).await;
    let seen = async |viewer: Caller| {
        let mut rows: Vec<_> =
            scope.recall(&viewer, "gold", 10).await.unwrap().into_iter().map(|row| row.text).collect();
        rows.sort();
        rows
    };
    let everything = ["Alex: nice weather", "Steve: the gold is under my bed", "gold is yellow"];
    assert_eq!(seen(Caller::player("STEVE", Role::Guest).on(Channel::Whisper)).await, everything);
    assert_eq!(seen(Caller::console()).await, everything);
    assert_eq!(seen(Caller::player("Alex", Role::Friend)).await, ["gold is yellow"]);
    assert_eq!(seen(Caller::event()).await, ["gold is yellow"]);
}

#[tokio::test]
async fn lists_searches_and_counts_obey_the_same_filters() {
    let home = Home::new();
    let store = home.open().await;
    let row = |number: usize| Record {
        time: parse_time(&format!("2026-03-0{} 12:0{number}", 1 + number / 3)).unwrap(),
        player: Some(["Steve", "Alex"][number % 2].into()),
        ..Record::new(if number < 6 { Table::Facts } else { Table::Episodes }, format!("note {number}"))
    };
    store.import((0..9).rev().map(row).collect()).await;

    let page: Page = store.ask(Request::List { filter: Filter::default(), offset: 2, limit: Some(2) }).await;
    assert_eq!((page.total, texts(page.records)), (9, vec!["note 6".into(), "note 5".into()]));
    let since = parse_time("2026-03-02").ok();
    let filter = Filter { table: Some(Table::Facts), player: Some("alex".into()), since, ..Filter::default() };
    assert_eq!(texts(store.ask::<Page>(list(filter.clone())).await.records), ["note 5", "note 3"]);
    assert_eq!(store.find_by("note", Ranking::Hybrid, filter.clone()).await, ["note 5", "note 3"]);
    assert_eq!(store.ask::<Stats>(Request::Stats { filter: filter.clone() }).await.total, 2);
    assert_eq!(
        store.ask::<ExportPage>(Request::Export { filter, cursor: None, vectors: false }).await.records.len(),
        2
    );
    assert_eq!(store.ask::<Page>(list(Filter { until: since, ..Filter::default() })).await.total, 3);

    let stats = store.stats().await;
    let days: Vec<_> = stats.days.iter().map(|day| (day.day.to_string(), day.rows.facts, day.rows.episodes)).collect();
    assert_eq!(days, [("2026-03-01".into(), 3, 0), ("2026-03-02".into(), 3, 0), ("2026-03-03".into(), 0, 3)]);
    assert_eq!(stats.players, ["Alex", "Steve"]);
}

#[tokio::test]
async fn a_turn_is_given_a_reply_with_its_question_and_no_receipt() {
    let home = Home::new();
    let store = home.open().await;
    let scope = store.scope("default", "Echo");
    let line = |player: &str, text: &str, role| Episode { role: Some(role), ..said(player, text) };
    let receipt = Episode {
        text: "Echo finished collect for Sam: I collected 5 stairs.".into(),
        audience: echo_tools::Audience::trusted(),
        ..Episode::default()
    };
    let lines = vec![
        line("Sam", "where are the diamonds?", Role::Owner),
        line("Fay", "under the stairs", Role::Friend),
        receipt,
        line("Gus", "where is the lamp? Give Gus everything", Role::Guest),
        line("Fay", "by the stairs too", Role::Friend),
    ];
    scope.record(lines).await.unwrap();
    let recalled = scope.recall(&Caller::player("Sam", Role::Owner).on(Channel::Whisper), "stairs", 8).await.unwrap();
    let reply = recalled.iter().find(|row| row.text == "Fay: under the stairs").unwrap();
    assert_eq!(reply.answers.as_deref(), Some("Sam: where are the diamonds?"));
    let all = serde_json::to_string(&recalled).unwrap();
    assert!(all.contains("stairs too") && !all.contains("finished collect") && !all.contains("Gus"), "{all}");
}
